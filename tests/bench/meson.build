check_programs += {
  'name': 'bench-checker',
  'sources': files('checker.c', '../../bench/common/bench.c', '../../bench/copy/arenas.c',
    '../../bench/copy/cases.c', '../../bench/copy/team.c'),
  'dependencies': declare_dependency(include_directories: include_directories('../../bench/common')),
  'suites': ['host'],
}
test('bench-report', python, args: files('test_report.py'), suite: 'host')
if get_option('bench')
  test('bench-copy', python, args: [files('test_copy.py'), bench_copy], suite: 'host', timeout: 120)
  test('bench-survey', bench_survey, args: ', host, 64 KB|^(call|Fortran|DLPack).*, host,',
    suite: 'host')
endif
