portable_sources += files('chunks.c')
