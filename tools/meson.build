ndpitch_command = executable('ndpitch', 'command/bench.c', 'command/layout.c', 'command/main.c',
  'command/picture.c', 'command/request.c',
  c_args: ['-D_GNU_SOURCE', '-DNDPITCH_VERSION="@0@"'.format(meson.project_version())],
  dependencies: ndpitch_dep, install: true,
  # So that it runs from any prefix. The loader finds a distribution's library by itself.
  install_rpath: get_option('prefix') == '/usr' ? '' : '$ORIGIN' / '..' / get_option('libdir'))

install_data('ndpitch_gdb.py', install_dir: get_option('datadir') / 'ndpitch')
