configure_file(
  input: 'jhang.service.in',
  output: 'jhang.service',
  configuration: {'bindir': get_option('prefix') / get_option('bindir')},
  install_dir: 'lib/systemd/system',
)
install_data('jhang.catalog', install_dir: 'lib/systemd/catalog')

# install_data would overwrite the settings of an earlier installation.
meson.add_install_script('sh', '-c', '[ -e "$DESTDIR$2" ] || install -v -D -m 644 "$1" "$DESTDIR$2"', 'sh',
  meson.current_source_dir() / 'jhang.conf', get_option('prefix') / get_option('sysconfdir') / 'jhang/jhang.conf')
