list_files = ['sh', '-c', 'for file in $0; do [ ! -e "$file" ] || echo "$file"; done']

cmocka = dependency('cmocka', required: false)
if cmocka.found()
  foreach source : run_command(list_files, 'unit/test-*.c unit/@0@/test-*.c'.format(cpu), check: true).stdout().split()
    name = fs.stem(source)
    test(name, executable(name, source, dependencies: [jhang_internals, cmocka], include_directories: 'unit'),
      protocol: 'tap', env: {'CMOCKA_MESSAGE_OUTPUT': 'TAP'}, timeout: 300, workdir: meson.project_source_root())
  endforeach
endif

# A build with -Dc_args=-fsanitize=fuzzer-no-link links the fuzz targets; any other only compiles them.
fuzzing = '-fsanitize=fuzzer-no-link' in get_option('c_args')
foreach source : run_command(list_files, 'fuzz/fuzz-*.c', check: true).stdout().split()
  options = {'dependencies': jhang_internals, 'c_args': '-Wno-missing-prototypes'}
  if fuzzing
    executable(fs.stem(source), source, link_args: '-fsanitize=fuzzer', kwargs: options)
  else
    static_library(fs.stem(source), source, kwargs: options)
  endif
endforeach
