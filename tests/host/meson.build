check_programs += [
  {'name': 'moves', 'sources': files('moves.c', 'conversions.c', 'instruction_sets.c'),
   'suites': ['host'], 'dependencies': declare_dependency(link_args: '-Wl,--wrap=malloc')},
  {'name': 'folds', 'sources': files('folds.c'), 'suites': ['host']},
  {'name': 'pool', 'sources': files('pool.c'), 'suites': ['threads']},
  {'name': 'pool-process', 'sources': files('pool_process.c'), 'suites': ['host'],
   'dependencies': declare_dependency(link_args: '-Wl,--wrap=pthread_create')},
]

if get_option('default_library') != 'static'
  test('pool-unload',
    executable('pool-unload', 'pool_unload.c',
      dependencies: [test_deps['host'], cc.find_library('dl', required: false)]),
    env: {'TEST_LIBRARY': libndpitch.full_path()}, depends: libndpitch, suite: 'host')
endif
