if have_cuda
  executable('bench-chunks', 'chunks.c', dependencies: [bench_dep, ndpitch_dep])
endif
