# Programs that are not built with the sanitizers, such as Python, cannot load a sanitized library.
unsanitized = get_option('b_sanitize') in ['none', []]
installed_parts = []

if have_dlpack
  check_programs += {'name': 'dlpack', 'sources': files('dlpack.c', '../core/common.c'),
    'suites': ['double', 'gpu']}
endif

if get_option('examples') and have_python_module and unsanitized
  modules = [solver_module,
    shared_module('probe', 'probe.c', name_prefix: '', dependencies: [ndpitch_dep, python_dep])]
  module_path = environment()
  module_path.prepend('PYTHONPATH', meson.current_build_dir(),
    meson.project_build_root() / 'examples/python')
  test('dlpack-numpy', python, args: files('test_numpy.py'), env: module_path, depends: modules,
    suite: 'host')
  test('dlpack-frameworks', python, env: module_path, depends: modules, suite: 'gpu', timeout: 300,
    args: [files('test_frameworks.py'), meson.project_source_root() / 'examples/python',
      python.full_path(), files('../../gen/generate.py')], is_parallel: false)
  installed_parts += 'dlpack'
endif

if have_fortran
  fortran_test = executable('fortran', 'fortran.f90', dependencies: ndpitch_fortran_dep)
  test('fortran', fortran_test, suite: 'host', workdir: meson.current_build_dir())
  test('fortran', fortran_test, args: 'gpu', suite: 'gpu', workdir: meson.current_build_dir(),
    is_parallel: false)
  installed_parts += fortran.get_id() == 'gcc' ? ['fortran'] : []
endif

if add_languages('cpp', native: false, required: false)
  cpp_args = ['-std=c++17']
  foreach directory : have_cuda ? toolkit['include'] : []
    cpp_args += ['-isystem' + directory, '-isystem' + directory / 'cccl']
  endforeach
  check_programs += {'name': 'handles', 'sources': files('handles.cpp'), 'suites': ['host'],
    'dependencies': declare_dependency(compile_args: cpp_args)}
endif

installed_environment = meson_environment
if have_cuda
  check_programs += {'name': 'handles', 'suites': ['gpu'], 'link_args': '-lstdc++',
    'sources': custom_target(input: 'handles.cpp', output: 'handles.o', depfile: 'handles.d',
      depends: generated_headers, command: nvcc_compile + ['-x', 'cu', '-DTEST_CUDA', '-DTEST_GPU',
        '-I' + meson.project_source_root() / 'tests'])}
  if toolkit['version'][0].version_compare('>=12.2')
    installed_parts += 'cpp'
    installed_environment += {'NVCC': nvcc.full_path()}
  endif
endif

if have_hdf5
  check_programs += {'name': 'hdf5', 'sources': files('hdf5.c', '../core/common.c', '../io/files.c'),
    'suites': ['double', 'gpu'],
    'dependencies': declare_dependency(link_with: hdf5_objects, dependencies: hdf5_dep)}
  test('hdf5-h5py', python, suite: 'host', timeout: 300, args: [files('test_h5py.py'),
    executable('resave-hdf5', 'resave_hdf5.c', dependencies: ndpitch_hdf5_dep),
    unsanitized ? '--measure-memory' : []])
  installed_parts += 'hdf5'
endif

if (installed_parts.length() > 0 and unsanitized and not meson.is_subproject()
    and get_option('default_library') != 'static')
  test('installed-interop', python, env: installed_environment, suite: 'build', timeout: 300,
    args: [files('../build/test_optional_parts.py'), meson.project_build_root(), installed_parts])
endif
