check_programs += {'name': 'chunks', 'sources': files('chunks.c'),
  'suites': ['host', 'double', 'gpu']}
check_programs += {'name': 'chunks-threads', 'sources': files('threads.c'), 'suites': ['threads']}
check_programs += {'name': 'records', 'suites': ['host', 'double', 'gpu'],
  'sources': files('record_files.c', 'record_indices.c', 'record_moves.c', 'record_splits.c',
    'record_views.c', 'tables.c', '../io/files.c')}
if get_option('examples')
  foreach name, layout : {'aos': 'PIT_AOS', 'aosoa': 'PIT_AOSOA(32)'}
    test('rigid-bodies-' + name, executable('rigid-bodies-' + name, '../../examples/rigid_bodies.c',
      c_args: '-DLAYOUT=' + layout, dependencies: ndpitch_dep), suite: 'host', timeout: 300)
  endforeach
endif
test('record-view', python, suite: 'build', timeout: 300,
  args: [files('test_record_view.py'), have_cuda ? cuda_library_dirs : []])

container_tests = files('../core/common.c',
  'deep.c', 'levels.c', 'pointers.c', 'ragged.c', 'textures.c')
check_programs += {'name': 'containers', 'sources': container_tests, 'suites': ['host', 'double']}
if have_cuda
  check_programs += {'name': 'containers', 'suites': ['gpu'],
    'sources': [container_tests, files('on_gpu.c'),
      custom_target('container_kernels', input: 'kernels.cu', output: 'kernels.o',
        depfile: 'kernels.d', depends: generated_headers,
        command: nvcc_compile + nvcc_without_cxx_runtime)]}
endif

if get_option('examples')
  foreach name : ['many_buffers', 'ping_pong', 'rigid_bodies', 'structs_with_strings', 'texture']
    foreach suite : (name == 'texture' ? [] : ['host']) + (have_cuda ? ['gpu'] : [])
      test(name, python, args: [run_example, suite, example_programs[name]],
        suite: suite, is_parallel: suite == 'host', timeout: 300)
    endforeach
  endforeach
endif
check_programs += {'name': 'records', 'suites': ['gpu-large'],
  'sources': files('record_large.c', 'tables.c')}
check_programs += {'name': 'constants', 'suites': ['double', 'gpu'],
  'sources': files('constants.c', 'tables.c', '../core/common.c', '../grids/reference.c')}
