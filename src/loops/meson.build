sources += files(
  'loops.c',
)
