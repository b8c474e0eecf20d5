sources += files(
  'closed.c',
  'in-hand.c',
  'links.c',
  'loops.c',
  'regex.c',
  'rings.c',
)
