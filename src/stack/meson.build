sources += files(
  'crash.c',
  'place.c',
  'query.c',
  'recover.c',
  'snapshot.c',
  'take.c',
  'walk.c',
)
