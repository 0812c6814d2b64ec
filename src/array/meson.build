portable_sources += files('address.c', 'array.c', 'bind.c', 'dtype.c', 'elements.c', 'error.c',
  'inspect.c', 'layout.c', 'ranges.c', 'registry.c', 'report.c', 'shapes.c', 'text.c')
