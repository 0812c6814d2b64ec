check_programs += [
  {'name': 'npy-views', 'sources': files('files.c', 'views.c'),
    'suites': ['host', 'double', 'gpu']},
  {'name': 'npy-files', 'sources': files('files.c', 'headers.c', 'saving.c'), 'suites': ['host']},
]

against_numpy = [files('test_numpy.py'), executable('resave', 'resave.c', dependencies: ndpitch_dep)]
test('npy-numpy', python, args: against_numpy, suite: 'host', timeout: 300)
test('npy-samples', python, suite: 'host', timeout: 300,
  args: [against_numpy, meson.project_source_root() / '..' / 'shared' / 'npy'])
test('npy-records', python, suite: 'host', timeout: 300, args: [files('test_numpy_records.py'),
  executable('resave-records', 'resave_records.c', dependencies: ndpitch_dep),
  meson.project_source_root() / '..' / 'shared' / 'npy'])
