portable_sources += files('chunks.c')
portable_sources += files('record_copy.c', 'record_transfer.c', 'record_type.c', 'records.c')
portable_sources += files('deep.c', 'levels.c', 'members.c', 'pointers.c', 'ragged.c',
  'ragged_buffers.c', 'symbols.c', 'texture.c')
