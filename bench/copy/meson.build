# The cases and their checker are a library, so that a profiling harness can use them too.
copy_case_sources = files('arenas.c', 'cases.c', 'device_cases.c', 'host_cases.c', 'random_cases.c',
  'team.c', 'transfer_cases.c', 'ttc57.c')
copy_bench_sources = files('contenders.c', 'main.c', 'measure.c')
if have_cuda
  copy_case_sources += custom_target('bench_copy_gpu', input: 'gpu.cu', output: 'gpu.o',
    depfile: 'gpu.d', depends: generated_headers,
    command: bench_nvcc_compile + nvcc_without_cxx_runtime)
  copy_bench_sources += files('cuda_contenders.c')
endif
copy_bench_deps = [bench_dep, ndpitch_dep, system_deps]
copy_cases = static_library('copy_cases', copy_case_sources, dependencies: copy_bench_deps)
bench_copy = executable('bench-copy', copy_bench_sources, link_with: copy_cases,
  dependencies: copy_bench_deps)
