generator_sources = files('ndpitch_gen/__init__.py', 'ndpitch_gen/axes.py',
  'ndpitch_gen/binding.py', 'ndpitch_gen/cli.py', 'ndpitch_gen/headers.py', 'ndpitch_gen/loops.py',
  'ndpitch_gen/raw.py', 'ndpitch_gen/text.py', 'ndpitch_gen/views.py', 'ndpitch_gen/named.py',
  'ndpitch_gen/reserved.py', 'ndpitch_gen/spec.py')
generator_folder = get_option('datadir') / 'ndpitch'
install_data(generator_sources, install_dir: generator_folder / 'ndpitch_gen')

# The command holds paths relative to itself, so that an installed tree can be moved.
relative_paths = run_command(python, '-c',
  'import os, sys; print(*(os.path.relpath(p, sys.argv[1]) for p in sys.argv[2:]), sep="\\n")',
  get_option('prefix') / get_option('bindir'), get_option('prefix') / generator_folder,
  get_option('prefix') / get_option('includedir'), check: true).stdout().strip().split('\n')
configure_file(input: 'ndpitch-gen.in', output: 'ndpitch-gen',
  configuration: {'PACKAGE_FOLDER': relative_paths[0], 'INCLUDE_FOLDER': relative_paths[1]},
  install_dir: get_option('bindir'), install_mode: 'rwxr-xr-x')

generated_include = include_directories('.')
generate_headers = [python, '-B', files('generate.py'), '--generated-only',
  '--max-rank', get_option('max_rank').to_string(), '--out', meson.current_build_dir()]
subdir('ndpitch')

# Named axes need tomllib; the library itself builds with older versions of Python.
have_toml = run_command(python, '-c', 'import tomllib', check: false).returncode() == 0
generate_axes = [python, '-B', files('generate.py'), '--axes', '@INPUT@', '--out', '@OUTPUT@']
meson.override_find_program('ndpitch-gen', files('generate.py')[0])

test('generator', python, args: ['-B', '-m', 'unittest', 'discover', '-s', 'tests'],
  workdir: meson.current_source_dir(), suite: 'host')
