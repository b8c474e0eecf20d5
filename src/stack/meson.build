sources += files(
  'calls.c',
  'crash.c',
  'kept.c',
  'objects.c',
  'lock-call.c',
  'place.c',
  'query.c',
  'recover.c',
  'sharing.c',
  'sites.c',
  'snapshot.c',
  'tail-call.c',
  'take.c',
  'traced-link.c',
  'traced.c',
  'unmounted.c',
  'walk.c',
)
sources += files('cpu-@0@.c'.format(cpu), 'sequel-@0@.c'.format(cpu))
if cpu == 'aarch64'
  sources += files('call-sites-aarch64.c')
endif
