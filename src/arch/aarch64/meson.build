sources += files(
  'atomics.c',
  'emulate.c',
  'flags.c',
  'instruction.c',
  'lookahead.c',
  'machine-code.c',
  'outline.c',
  'registers.c',
  'saved-call.c',
  'signal-frame.c',
  'tracee.c',
)
