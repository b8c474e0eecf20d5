scdoc = find_program('scdoc')
awk = find_program('awk')

foreach source : run_command('sh', '-c', 'ls *.scd', check: true).stdout().split()
  page = fs.stem(source)
  custom_target(page,
    input: [source, 'tidy.awk'],
    output: page,
    command: ['bash', '-o', 'pipefail', '-c', '"$0" <"$2" | "$1" -v version="$4" -f "$3"',
              scdoc, awk, '@INPUT@', meson.project_version()],
    capture: true,
    install: true,
    install_dir: get_option('mandir') / 'man' + page.split('.')[-1],
  )
endforeach
