if have_cuda and have_toml and get_option('max_rank') >= 4
  executable('bench-lattice',
    custom_target('bench_lattice', input: 'lattice.cu', output: 'lattice.o', depfile: 'lattice.d',
      depends: generated_headers + [custom_target('bench lattice axes', output: 'lattice.h',
        input: '../../examples/lattice.toml', command: generate_axes,
        depend_files: generator_sources)],
      command: bench_nvcc_compile + nvcc_without_cxx_runtime + ['-I' + meson.current_build_dir()]),
    dependencies: [bench_dep, ndpitch_dep, system_deps], link_language: 'c')
endif
