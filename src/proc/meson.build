sources += files(
  'file-locks.c',
  'freezer.c',
  'identity.c',
  'maps.c',
  'rights.c',
  'sharers.c',
  'sockets.c',
  'task.c',
  'view.c',
)
