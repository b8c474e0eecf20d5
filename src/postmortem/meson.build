sources += files(
  'callers.c',
  'crash-log.c',
  'evidence.c',
  'explain.c',
  'hs-err-stack.c',
  'hs-err.c',
  'lines.c',
  'log-reader.c',
  'scan.c',
  'symbolise.c',
  'tombstone.c',
)
