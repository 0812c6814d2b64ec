if have_cuda
  executable('bench-alloc', 'main.c', dependencies: [bench_dep, ndpitch_dep])
endif
