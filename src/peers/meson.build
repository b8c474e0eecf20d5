sources += files(
  'awaited.c',
  'blocked-child.c',
  'details.c',
  'holders.c',
  'java-io.c',
  'peers.c',
)
