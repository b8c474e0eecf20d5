project('jhang', 'c',
  version: '0.1.0',
  meson_version: '>= 0.61',
  default_options: ['c_std=gnu11', 'warning_level=2', 'buildtype=debugoptimized'],
)

if host_machine.system() != 'linux' or host_machine.cpu_family() != 'x86_64'
  error('jhang runs on Linux on x86-64 only')
endif

fs = import('fs')
cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE',
  '-DJHANG_VERSION="@0@"'.format(meson.project_version()),
  '-Wshadow', '-Wmissing-prototypes', '-Wstrict-prototypes', '-Wvla', '-Wformat-security',
  '-Wno-unused-parameter', '-Wno-missing-field-initializers',
  language: 'c',
)

libraries = [
  dependency('libunwind-ptrace'),
  dependency('libunwind-generic'),
  dependency('libdw'),
  dependency('libelf'),
  dependency('libsystemd'),
  dependency('json-c'),
  dependency('inih'),
  dependency('threads'),
  cc.find_library('dl', required: false),
  dependency('zlib'),
  cc.find_library('iberty', has_headers: 'libiberty/demangle.h'),
]
cc.has_header('uthash.h', required: true)

subdir('src')

executable('jhang', 'src/cli/main.c', dependencies: jhang_internals, install: true)
subdir('man')
subdir('systemd')
subdir('completion')
subdir('tests')
