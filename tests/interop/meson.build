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

if (installed_parts.length() > 0 and unsanitized and not meson.is_subproject()
    and get_option('default_library') != 'static')
  test('installed-interop', python, env: meson_environment, suite: 'build', timeout: 300,
    args: [files('test_installed.py'), meson.project_build_root(), installed_parts])
endif
