sources += files(
  'explore.c',
  'holding.c',
  'lock-code.c',
  'program.c',
  'replay.c',
  'scout.c',
  'spinning.c',
  'thread-code.c',
)
