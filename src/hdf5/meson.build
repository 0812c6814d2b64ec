# The optional library ndpitch-hdf5. It shares the core's PIT_PRIVATE_API, and so its version.
hdf5_dep = dependency('hdf5', language: 'c', version: '>=1.10', required: get_option('hdf5'),
  include_type: 'system')
have_hdf5 = hdf5_dep.found()
if not have_hdf5
  subdir_done()
endif

hdf5_objects = static_library('hdf5_objects', 'calls.c', 'datasets.c', 'direct.c', 'room.c',
  'types.c', generated_headers, c_args: private_args, include_directories: private_include,
  dependencies: hdf5_dep, gnu_symbol_visibility: 'hidden', pic: true)

libndpitch_hdf5 = library('ndpitch-hdf5',
  objects: hdf5_objects.extract_all_objects(recursive: false),
  link_with: libndpitch, dependencies: [hdf5_dep, system_deps], version: meson.project_version(),
  install: true)

ndpitch_hdf5_dep = declare_dependency(link_with: libndpitch_hdf5,
  dependencies: [ndpitch_dep, hdf5_dep])
meson.override_dependency('ndpitch-hdf5', ndpitch_hdf5_dep)

import('pkgconfig').generate(libndpitch_hdf5, libraries: hdf5_dep,
  requires: 'ndpitch = ' + meson.project_version(), description: 'HDF5 datasets of pitched arrays')
install_headers('../../include/ndpitch/hdf5.h', subdir: 'ndpitch')
