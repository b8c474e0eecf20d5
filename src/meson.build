sources = run_command('sh', '-c', 'ls */*.c | grep -v ^cli/main.c', check: true).stdout().split()

source_root = include_directories('.')
libjhang = static_library('jhang', sources, include_directories: source_root, dependencies: libraries)
jhang_internals = declare_dependency(link_with: libjhang, include_directories: source_root, dependencies: libraries)
