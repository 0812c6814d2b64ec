check_programs += [
  {'name': 'moves', 'sources': files('moves.c', 'conversions.c', 'instruction_sets.c'),
   'suites': ['host'], 'dependencies': declare_dependency(link_args: '-Wl,--wrap=malloc')},
  {'name': 'folds', 'sources': files('folds.c', '../grids/reference.c'), 'suites': ['host']},
  {'name': 'pool', 'sources': files('pool.c'), 'suites': ['threads']},
  {'name': 'pool-process', 'sources': files('pool_process.c'), 'suites': ['host'],
   'dependencies': declare_dependency(link_args: '-Wl,--wrap=pthread_create')},
]
