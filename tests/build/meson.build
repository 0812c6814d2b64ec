# Meson tells its own command line to configuration commands, but not to tests.
meson_environment = {'MESONINTROSPECT': run_command(python, '-c',
  'import os; print(os.environ["MESONINTROSPECT"])', check: true).stdout().strip()}

test('toolkit', python, args: [files('test_toolkit.py'), have_cuda ? nvcc.full_path() : []],
  env: meson_environment, suite: 'build', timeout: 300)

# Plain cc cannot link a sanitized library.
if get_option('b_sanitize') in ['none', []]
  test('install', python, args: [files('test_install.py'), meson.project_build_root()],
    env: meson_environment, suite: 'build', timeout: 300)
  test('sources', python, env: meson_environment, suite: 'build', timeout: 900,
    args: [files('test_sources.py'), have_cuda
      ? ['-Dcuda=enabled', '-Dgpu_archs=' + toolkit['architecture'][0]] : []])
endif
