portable_sources += files('buffers.c', 'chunks.c', 'cuda_array.c', 'deep.c', 'deep_back.c', 'levels.c',
  'members.c', 'owners.c',
  'pointers.c', 'ragged.c', 'ragged_buffers.c', 'record_copy.c', 'record_pick.c',
  'record_transfer.c', 'record_type.c', 'records.c', 'symbols.c', 'texels.c', 'texture.c')
