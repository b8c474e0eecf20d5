install_data('jhang.bash', rename: 'jhang', install_dir: get_option('datadir') / 'bash-completion/completions')
