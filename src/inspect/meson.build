sources += files(
  'backlog.c',
  'confirm.c',
  'core.c',
  'inspection.c',
  'look.c',
  'nominees.c',
  'peer-details.c',
  'process.c',
  'running.c',
  'stop-risk.c',
  'survey.c',
  'window.c',
)
