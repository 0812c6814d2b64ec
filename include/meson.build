public_include = include_directories('.')
# Optional parts install their own headers.
optional_headers = ['dlpack.h', 'hdf5.h', 'mpi.h', 'python.h']
install_subdir('ndpitch', exclude_files: optional_headers, install_dir: get_option('includedir'))
