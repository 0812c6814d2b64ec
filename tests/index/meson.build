test('index-compiling', python, suite: 'build', timeout: 600,
  args: [files('test_compiling.py'), have_cuda ? [nvcc.full_path(), cuda_library_dirs] : []])
if get_option('max_rank') < 6
  subdir_done()
endif

check_programs += {'name': 'index', 'sources': files('access.c', 'binding.c', 'run.c'),
  'suites': ['host']}
fault_programs = {'host': executable('faults', 'faults.c', dependencies: ndpitch_dep)}

if add_languages('cpp', native: false, required: false)
  test('index-replay', executable('replay', 'replay.cpp', generated_headers,
      include_directories: [public_include, generated_include], override_options: 'cpp_std=c++17'),
    suite: 'host', timeout: 300)
endif

if have_cuda
  as_cuda = {}
  foreach name : ['run', 'faults']
    as_cuda += {name: custom_target('index_' + name, input: name + '.c', output: name + '.o',
      depfile: name + '.d', depends: generated_headers,
      command: nvcc_compile + nvcc_without_cxx_runtime + ['-x', 'cu'])}
  endforeach
  check_programs += [
    {'name': 'index', 'sources': [files('access.c'), as_cuda['run']], 'suites': ['gpu']},
    {'name': 'index', 'sources': [files('large.c'), as_cuda['run']], 'suites': ['gpu-large']},
  ]
  fault_programs += {'gpu': executable('faults-gpu', as_cuda['faults'],
    dependencies: [ndpitch_dep, cudart_dep], link_language: 'c')}
endif

if get_option('examples')
  foreach suite, faults : fault_programs
    test('index-programs', python, suite: suite, timeout: 300, is_parallel: suite == 'host',
      args: [files('test_programs.py'), suite == 'gpu' ? 'GPU' : 'CPU', faults,
        example_programs['heat'], example_programs['phase_space'],
        meson.project_source_root() / '..' / 'shared' / 'npy'])
  endforeach
endif
