public_include = include_directories('.')
install_subdir('ndpitch', exclude_files: 'mpi.h', install_dir: get_option('includedir'))
