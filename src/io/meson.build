portable_sources += files('blocks.c', 'file.c', 'literal.c', 'npy.c', 'npy_header.c', 'npy_type.c')
portable_sources += files('npy_records.c', 'runs.c')
