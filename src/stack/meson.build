sources += files(
  'calls.c',
  'crash.c',
  'kept.c',
  'objects.c',
  'place.c',
  'query.c',
  'recover.c',
  'snapshot.c',
  'take.c',
  'unmounted.c',
  'walk.c',
)
