sources += files(
  'awaited.c',
  'blocked-child.c',
  'details.c',
  'exit-futures.c',
  'holders.c',
  'java-io.c',
  'peers.c',
)
