portable_sources += files('array.c', 'dtype.c', 'elements.c', 'error.c', 'inspect.c', 'layout.c',
  'ranges.c', 'registry.c', 'shapes.c', 'text.c')
portable_sources += files('bind.c')
portable_sources += files('address.c', 'report.c')
