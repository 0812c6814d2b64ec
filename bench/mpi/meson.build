if have_mpi
  executable('mpi-cases', 'contest.c', 'halo.c', 'main.c', 'transpose.c', 'whole.c',
    dependencies: [bench_dep, ndpitch_mpi_dep])
  configure_file(input: 'bench-mpi.in', output: 'bench-mpi',
    configuration: {'mpirun_local': meson.project_source_root() / 'scripts' / 'mpirun-local'})
endif
