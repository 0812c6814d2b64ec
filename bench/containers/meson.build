if have_cuda
  container_kernels = []
  foreach name : ['reads', 'steps']
    container_kernels += custom_target('bench_containers_' + name, input: name + '.cu',
      output: name + '.o', depfile: name + '.d', depends: generated_headers,
      command: bench_nvcc_compile + nvcc_without_cxx_runtime)
  endforeach
  executable('bench-containers', 'buffers.c', 'main.c', 'structs.c', container_kernels,
    dependencies: [bench_dep, ndpitch_dep], link_language: 'c')
endif
