sources += files(
  'atomics.c',
  'emulate.c',
  'flags.c',
  'instruction.c',
  'lookahead.c',
  'machine-code.c',
  'outline.c',
  'registers.c',
  'signal-frame.c',
  'tracee.c',
)
