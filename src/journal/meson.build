sources += files(
  'abridge.c',
  'confirm.c',
  'fit.c',
  'kinds.c',
  'read.c',
  'send.c',
)
