# The static binary. ./build sets this up.

# libsystemd.a exports its internals, some under names that jhang has too, such as parse_pid. The linker would
# refuse the clash, or let one call the other's function. So all of jhang becomes one object that exports main.
merged = custom_target('merged.o',
  input: [static_library('main', main, dependencies: jhang_internals), libjhang],
  output: 'merged.o',
  command: [find_program('ld'), '--relocatable', '--whole-archive', '@INPUT@', '-o', '@OUTPUT@'],
)
sealed = custom_target('jhang.o',
  input: merged,
  output: 'jhang.o',
  command: [find_program('objcopy'), '--keep-global-symbol=main', '@INPUT@', '@OUTPUT@'],
)

# Calls of these go to __wrap_NAME instead.
replaced = ['getpwuid', 'getpwnam', 'getgrnam', 'dlopen', 'dlsym', 'dlclose', 'dlerror', '__libc_dlopen_mode',
            'setlocale']
# These have no __wrap_NAME. Only unused parts of libsystemd call them, and the link fails if that changes.
banned = ['getpwuid_r', 'getpwnam_r', 'getgrnam_r', 'getgrgid', 'getgrgid_r', 'getaddrinfo']

# glibc warns of any other function that would load the host's libraries. libunwind.a rules out -static-pie.
link_args = ['-static', '-Wl,--fatal-warnings,--gc-sections,-z,relro,-z,now',
             '-Wl,-Map=' + meson.current_build_dir() / 'link.map']
foreach function : replaced + banned
  link_args += '-Wl,--wrap=' + function
endforeach

executable('jhang', sealed, 'accounts.c', 'dlopen.c', 'libdw-trees.c',
  include_directories: source_root,
  dependencies: [libraries, dependency('liblz4'), dependency('libcap')],
  c_args: '-Wno-missing-prototypes',
  link_args: link_args,
  install: true,
)
