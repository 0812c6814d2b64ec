portable_sources += files()
