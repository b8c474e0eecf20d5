sources += files(
  'config.c',
  'keys.c',
  'load.c',
  'section.c',
  'settings.c',
  'syntax.c',
)
