public_include = include_directories('.')
install_subdir('ndpitch', install_dir: get_option('includedir'))
