sources += files(
  'chunks.c',
  'classes.c',
  'code.c',
  'collector.c',
  'fields.c',
  'frames.c',
  'functions.c',
  'heap-guard.c',
  'heap.c',
  'locals.c',
  'statics.c',
  'stream.c',
  'tables.c',
  'threads.c',
  'vm.c',
  'zgc.c',
)
sources += files('cpu-@0@.c'.format(cpu))
