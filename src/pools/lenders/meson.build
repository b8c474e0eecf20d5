sources += files(
  'queues.c',
  'resources.c',
)
