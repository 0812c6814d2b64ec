check_programs += {'name': 'chunks', 'sources': files('chunks.c'),
  'suites': ['host', 'double', 'gpu']}
