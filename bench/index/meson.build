if get_option('max_rank') < 6
  subdir_done()
endif
executable('bench-host-index', 'arrays.c', 'cpu.c', dependencies: [bench_dep, ndpitch_dep])
if have_cuda and toolkit['version'][0].version_compare('<12.2')
  subdir_done()  # One of the peers is cuda::std::mdspan.
endif
if have_cuda
  index_objects = []
  foreach source : ['arrays.c', 'gpu.cu']
    index_objects += custom_target('bench_index_' + source, input: source, output: source + '.o',
      depfile: source + '.d', depends: generated_headers,
      command: bench_nvcc_compile + nvcc_without_cxx_runtime + ['-x', 'cu'])
  endforeach
  executable('bench-index', index_objects, dependencies: [bench_dep, ndpitch_dep],
    link_language: 'c')
endif
