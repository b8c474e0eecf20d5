sources += files(
  'explore.c',
  'holding.c',
  'program.c',
  'replay.c',
  'spinning.c',
  'thread-code.c',
)
