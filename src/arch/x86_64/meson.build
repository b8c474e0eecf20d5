capstone_module = 'X86'

sources += files(
  'emulate.c',
  'flags.c',
  'instruction.c',
  'lookahead.c',
  'machine-code.c',
  'outline.c',
  'registers.c',
  'signal-frame.c',
)
