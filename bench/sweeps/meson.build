if have_cuda
  executable('bench-sweeps',
    custom_target('bench_sweeps', input: 'sweeps.cu', output: 'sweeps.o', depfile: 'sweeps.d',
      depends: generated_headers, command: bench_nvcc_compile + nvcc_without_cxx_runtime),
    dependencies: [bench_dep, ndpitch_dep, system_deps], link_language: 'c')
endif
