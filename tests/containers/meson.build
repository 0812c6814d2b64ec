check_programs += {'name': 'chunks', 'sources': files('chunks.c'),
  'suites': ['host', 'double', 'gpu']}
check_programs += {'name': 'chunks-threads', 'sources': files('threads.c'), 'suites': ['threads']}
