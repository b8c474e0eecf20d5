sources += files(
  'header.c',
  'java-frame.c',
  'json-thread.c',
  'json.c',
  'jvm-section.c',
  'landmarks.c',
  'lock-line.c',
  'mend.c',
  'native-frame.c',
  'other-layouts.c',
  'stack.c',
  'text.c',
)
