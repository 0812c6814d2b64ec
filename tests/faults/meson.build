# See tour.h. MPI has its own tests of failures.
tour_sources = files('tour.c', 'parking.c', 'arrays.c', 'containers.c', 'copies.c', 'npy.c',
  'records.c', '../containers/tables.c', '../core/common.c', '../io/files.c')
tour_sources += have_dlpack ? files('dlpack.c') : []
tour_sources += have_hdf5 ? files('hdf5.c') : []
hdf5_parts = have_hdf5 ? declare_dependency(link_with: hdf5_objects, dependencies: hdf5_dep) : []
untoured = ['mpi'] + (have_dlpack ? [] : ['dlpack']) + (have_hdf5 ? [] : ['hdf5'])
unusual_caller = ['-ffast-math', '-DCUDA_API_PER_THREAD_DEFAULT_STREAM']

wrapped = ['malloc', 'calloc', 'aligned_alloc', 'reallocarray', 'free', 'open_memstream',
  'pthread_create', 'open64', 'close', 'pread64', 'pwrite64', 'fallocate64', 'fstat64', 'fsync',
  'linkat', 'rename']
injection_dep = declare_dependency(sources: files('injection.c'),
  link_args: '-Wl,--wrap=' + ',--wrap='.join(wrapped))

foreach suite : ['double'] + (have_cuda ? ['gpu'] : [])
  tour_library = static_library('tours_' + suite, tour_sources, c_args: unusual_caller,
    dependencies: [test_deps[suite], hdf5_parts], override_options: 'optimization=1')
  tours = declare_dependency(link_whole: tour_library, dependencies: hdf5_parts,
    compile_args: unusual_caller)
  check_programs += [
    {'name': 'process', 'sources': files('process.c', 'subnormals.c'), 'dependencies': tours,
     'link_args': '-ffast-math', 'suites': [suite == 'gpu' ? suite : 'threads']},
    {'name': 'soak', 'sources': files('soak.c'), 'dependencies': tours,
     'suites': [suite == 'gpu' ? 'gpu-large' : suite]},
    {'name': 'hardship', 'sources': files('hardship.c'), 'dependencies': tours,
     'suites': [suite == 'gpu' ? 'gpu-large' : suite]},
  ]
  if suite == 'double'
    check_programs += {'name': 'failures', 'suites': [suite], 'sources': files('failures.c'),
      'dependencies': [tours, injection_dep]}
    test('tours-are-complete', python, suite: suite,
      args: [files('test_completeness.py'), ','.join(untoured), tour_library])
  endif
endforeach

check_programs += {'name': 'interrupted', 'suites': ['host'], 'dependencies': hdf5_parts,
  'sources': files('interrupted.c', '../containers/tables.c', '../io/files.c'),
  'c_args': have_hdf5 ? ['-DHAVE_HDF5'] : []}

# Under a sanitizer, what each unloaded copy of the library kept would count as a leak.
if unsanitized and get_option('default_library') != 'static'
  foreach suite : ['host'] + (have_cuda ? ['gpu-large'] : [])
    test('unloading',
      executable('unloading-' + suite, 'unloading.c',
        dependencies: [test_deps[suite], cc.find_library('dl', required: false)]),
      env: {'TEST_LIBRARY': libndpitch.full_path(),
            'TEST_PLUGIN': modules_with_library['real'].full_path()},
      depends: [libndpitch, modules_with_library['real']], suite: suite,
      is_parallel: suite == 'host')
  endforeach
endif
