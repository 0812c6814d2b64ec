check_programs += {'name': 'debug', 'sources': files('debug.c'), 'suites': ['double', 'gpu']}
