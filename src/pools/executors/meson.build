sources += files(
  'executors.c',
)
