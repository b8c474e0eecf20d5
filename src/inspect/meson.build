sources += files(
  'confirm.c',
  'core.c',
  'inspection.c',
  'look.c',
  'nominees.c',
  'process.c',
  'running.c',
  'stop-risk.c',
  'window.c',
)
