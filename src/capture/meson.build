sources += files(
  'clocks.c',
  'core.c',
  'kernel.c',
  'live.c',
  'perf.c',
  'refusal.c',
  'tracer.c',
)
