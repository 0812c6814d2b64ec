portable_sources += files('chunks.c')
portable_sources += files('record_copy.c', 'record_transfer.c', 'record_type.c', 'records.c')
