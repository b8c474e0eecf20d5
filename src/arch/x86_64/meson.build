capstone_module = 'X86'

sources += files(
  'emulate.c',
  'flags.c',
  'instruction.c',
  'lookahead.c',
  'loops.c',
  'machine-code.c',
  'registers.c',
  'signal-frame.c',
)
