check_programs += {'name': 'debug', 'sources': files('debug.c'), 'suites': ['double', 'gpu']}

test('command', python, args: [files('test_command.py'), 'CPU', ndpitch_command], suite: 'host',
  timeout: 120)
if have_cuda
  test('command', python, args: [files('test_command.py'), 'GPU', ndpitch_command], suite: 'gpu',
    is_parallel: false, timeout: 120)
endif

if get_option('max_rank') >= 3
  test('gdb', python, suite: 'build', timeout: 120, args: [files('test_gdb.py'),
    executable('debuggee', 'debuggee.c', dependencies: ndpitch_dep,
      override_options: ['debug=true', 'optimization=0'])])
endif
