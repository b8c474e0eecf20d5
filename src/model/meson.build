sources += files(
  'causes.c',
  'idioms.c',
  'idle.c',
  'names.c',
  'origin.c',
  'placement.c',
  'report.c',
  'rule.c',
  'tids.c',
  'wait.c',
)
