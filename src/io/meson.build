portable_sources += files('blocks.c', 'file.c', 'literal.c', 'npy.c', 'npy_header.c',
  'npy_records.c', 'npy_type.c', 'runs.c')
