if have_cuda
  executable('bench-records', 'records.c',
    custom_target(input: 'accessors.cu', output: 'accessors.o', depfile: 'accessors.d',
      depends: generated_headers, command: bench_nvcc_compile + nvcc_without_cxx_runtime),
    dependencies: [bench_dep, ndpitch_dep])
endif
