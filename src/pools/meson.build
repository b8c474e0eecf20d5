sources += files(
  'pools.c',
)
subdir('executors')
subdir('lenders')
