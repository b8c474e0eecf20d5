sources += files(
  'instruction.c',
  'lookahead.c',
  'machine-code.c',
  'registers.c',
  'signal-frame.c',
)
