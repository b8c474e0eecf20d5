sources += files(
  'atomics.c',
  'explore.c',
  'holding.c',
  'lock-code.c',
  'program.c',
  'reach.c',
  'replay.c',
  'scout.c',
  'spinning.c',
  'thread-code.c',
)
