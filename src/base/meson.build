sources += files(
  'alloc.c',
  'arena.c',
  'child.c',
  'encoding.c',
  'errand.c',
  'file.c',
  'log.c',
  'map.c',
  'memory.c',
  'text.c',
  'timespan.c',
  'utf8.c',
)
