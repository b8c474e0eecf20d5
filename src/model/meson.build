sources += files(
  'causes.c',
  'idioms.c',
  'idle.c',
  'names.c',
  'origin.c',
  'report.c',
  'rule.c',
  'tids.c',
  'wait.c',
)
