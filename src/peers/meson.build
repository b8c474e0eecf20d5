sources += files(
  'peers.c',
)
