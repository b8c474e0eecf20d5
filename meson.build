project('jhang', 'c',
  version: '0.1.0',
  meson_version: '>= 0.56',
  default_options: ['c_std=gnu11', 'warning_level=2', 'buildtype=debugoptimized'],
)

if host_machine.system() != 'linux' or host_machine.cpu_family() not in ['x86_64', 'aarch64']
  error('jhang runs on Linux on x86-64 and AArch64 only')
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
portable = meson.get_external_property('portable', false)
if portable
  add_project_arguments('-DJHANG_PORTABLE', language: 'c')
endif

# Each version is the release that brought the function in the comment. Without one it is Debian 11's, the oldest
# that is tested.
libraries = [
  dependency('libunwind-ptrace', version: '>= 1.3'),
  dependency('libunwind-generic', version: '>= 1.3'), # unw_reg_states_iterate
  dependency('libdw', version: '>= 0.171'), # dwarf_get_units
  dependency('libelf', version: '>= 0.171'), # released together with libdw
  dependency('libacl', version: '>= 2.2.53'),
  dependency('libsystemd', version: '>= 243'), # sd_event_source_disable_unref
  dependency('json-c', version: '>= 0.14'), # json_object_new_uint64
  dependency('threads'),
  cc.find_library('dl', required: false),
  dependency('zlib', version: '>= 1.2.9'), # crc32_z
  dependency('liblzma', version: '>= 5.0'), # lzma_stream_decoder
  dependency('libzstd', version: '>= 1.0'), # ZSTD_decompress
  cc.find_library('iberty'),
]

# These have no pkg-config file. Debian puts libiberty's headers in a folder, and RHEL does not.
demangle_header = cc.has_header('libiberty/demangle.h') ? 'libiberty/demangle.h' : 'demangle.h'
cc.has_header_symbol(demangle_header, 'rust_demangle_callback', required: true) # binutils 2.34
cc.has_header('uthash.h', required: true)
uthash_version = cc.get_define('UTHASH_VERSION', prefix: '#include <uthash.h>')
if uthash_version.version_compare('< 2.1.0')
  error('jhang needs uthash 2.1.0 or later, and this is ' + uthash_version)
endif

subdir('src')

main = files('src/cli/main.c')
if portable
  subdir('packaging/portable')
else
  executable('jhang', main, dependencies: jhang_internals, install: true)
  subdir('tests')
endif
subdir('man')
subdir('systemd')
subdir('completion')
# The chart can ship only its own files, so the rules live there.
install_data('packaging/chart/alerts.yml')
