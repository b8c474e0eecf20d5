capstone_module = 'X86'

sources += files(
  'instruction.c',
  'lookahead.c',
  'loops.c',
  'machine-code.c',
  'registers.c',
  'signal-frame.c',
)
