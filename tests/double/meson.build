double_dep = declare_dependency(include_directories: include_directories('.'),
  compile_args: '-DPIT_DOUBLE')
