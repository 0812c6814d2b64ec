# The optional library ndpitch-mpi. It shares the core's PIT_PRIVATE_API, and so its version.
mpi_dep = dependency('mpi', language: 'c', required: get_option('mpi'), include_type: 'system')
have_mpi = mpi_dep.found()
if not have_mpi
  subdir_done()
endif

mpi_deps = [mpi_dep, system_deps]
mpi_objects = static_library('mpi_objects', 'allocator.c', 'ballot.c', 'boxes.c', 'buffers.c',
  'collective.c', 'decomposition.c', 'halo.c', 'indices.c', 'node.c', 'npy.c', 'packing.c', 'plan.c',
  'pull.c', 'redistribute.c', 'reduce.c', 'repeats.c', 'runs.c', 'schedule.c', 'segment.c',
  'sizes.c', 'spans.c', 'step.c', generated_headers,
  c_args: private_args, include_directories: private_include, dependencies: mpi_deps,
  gnu_symbol_visibility: 'hidden', pic: true)

# MPI_Finalize calls back into it, so dlclose must leave it loaded.
libndpitch_mpi = library('ndpitch-mpi', objects: mpi_objects.extract_all_objects(recursive: false),
  link_args: cc.get_supported_link_arguments('-Wl,-z,nodelete'),
  link_with: libndpitch, dependencies: mpi_deps, version: meson.project_version(), install: true)

ndpitch_mpi_dep = declare_dependency(link_with: libndpitch_mpi, dependencies: [ndpitch_dep, mpi_dep])
meson.override_dependency('ndpitch-mpi', ndpitch_mpi_dep)

import('pkgconfig').generate(libndpitch_mpi, libraries: mpi_dep,
  requires: 'ndpitch = ' + meson.project_version(),
  description: 'Pitched arrays spread over MPI ranks')
install_headers('../../include/ndpitch/mpi.h', subdir: 'ndpitch')
