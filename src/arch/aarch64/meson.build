sources += files(
  'atomics.c',
  'emulate.c',
  'flags.c',
  'instruction.c',
  'outline.c',
)
