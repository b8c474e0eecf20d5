sources += files(
  'binary.c',
  'compressed.c',
  'debuginfod.c',
  'elf-file.c',
  'file-image.c',
  'file-search.c',
  'image.c',
  'modules.c',
  'source-map.c',
  'symbol-table.c',
  'symbol.c',
  'unwind.c',
)
