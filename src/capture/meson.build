sources += files(
  'clocks.c',
  'copier.c',
  'core.c',
  'kernel.c',
  'live.c',
  'offspring.c',
  'perf.c',
  'refusal.c',
  'tracer.c',
)
