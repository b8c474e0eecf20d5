sources += files(
  'dump.c',
  'dumps.c',
  'native-waits.c',
)
subdir('read')
subdir('judge')
