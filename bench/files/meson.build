if have_cuda
  executable('bench-files', 'files.c', dependencies: [bench_dep, ndpitch_dep])
endif
