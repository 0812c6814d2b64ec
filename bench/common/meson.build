# Every benchmark program depends on `bench_dep`; its `.cu` files compile with `bench_nvcc_compile`.
# bench/run starts each executable named `bench-NAME` without arguments, as the suite NAME.
bench_args = ['-D_GNU_SOURCE'] + (have_cuda ? ['-DBENCH_HAVE_CUDA'] : [])
bench_common = static_library('bench_common', ['bench.c'] + (have_cuda ? ['bench_gpu.c'] : []),
  c_args: bench_args, include_directories: public_include, dependencies: cudart_dep)
bench_dep = declare_dependency(link_with: bench_common, compile_args: bench_args,
  include_directories: [public_include, include_directories('.')], dependencies: cudart_dep)
if have_cuda
  bench_nvcc_compile = nvcc_compile + ['-DBENCH_HAVE_CUDA', '-I' + meson.current_source_dir()]
endif
