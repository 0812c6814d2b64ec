portable_sources += files('move.c')
