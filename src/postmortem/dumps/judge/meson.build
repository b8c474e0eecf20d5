sources += files(
  'caveats.c',
  'changes.c',
  'contention.c',
  'executors.c',
  'history.c',
  'join.c',
  'motion.c',
  'owners.c',
  'shortage.c',
  'verdict.c',
  'waits.c',
)
