check_programs += {'name': 'chunks', 'sources': files('chunks.c'),
  'suites': ['host', 'double', 'gpu']}
check_programs += {'name': 'chunks-threads', 'sources': files('threads.c'), 'suites': ['threads']}
check_programs += {'name': 'records', 'suites': ['host', 'double', 'gpu'],
  'sources': files('record_files.c', 'record_moves.c', 'record_views.c', 'tables.c', '../io/files.c')}
if get_option('examples')
  test('rigid-bodies', example_programs['rigid_bodies'], suite: 'host', timeout: 300)
  foreach name, layout : {'aos': 'PIT_AOS', 'aosoa': 'PIT_AOSOA(32)'}
    test('rigid-bodies-' + name, executable('rigid-bodies-' + name, '../../examples/rigid_bodies.c',
      c_args: '-DLAYOUT=' + layout, dependencies: ndpitch_dep), suite: 'host', timeout: 300)
  endforeach
endif
test('record-view', python, suite: 'build', timeout: 300,
  args: [files('test_record_view.py'), have_cuda ? cuda_library_dirs : []])
