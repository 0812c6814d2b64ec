executable('bench-grids', 'main.c', 'grid.c', 'halos.c', 'reductions.c',
  dependencies: [bench_dep, ndpitch_dep])
