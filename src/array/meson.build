portable_sources += files('error.c')
