check_programs += {'name': 'tensor-map', 'sources': files('tensor_map.c'), 'suites': ['double']}

if add_languages('cpp', native: false, required: false)
  check_programs += {'name': 'sweeps', 'sources': files('sweeps.c'), 'suites': ['host'],
    'dependencies': declare_dependency(link_with: static_library('sweep_kernels',
      'sweep_kernels.cpp', generated_headers, cpp_args: '-DPIT_BOUNDS_CHECK',
      include_directories: [public_include, generated_include],
      override_options: ['cpp_std=c++17', 'optimization=1']))}
endif

if have_cuda
  foreach name, sources : {'sweeps': ['sweeps.c', 'sweep_kernels.cpp'],
                           'tensor-loads': ['tensor_loads.c', 'tma.cu']}
    if name == 'tensor-loads' and toolkit['version'][0].version_compare('<12.5')
      continue
    endif
    check_programs += {'name': name, 'suites': ['gpu'], 'sources': [files(sources[0]),
      custom_target(name + '_kernels', input: sources[1], output: name + '.o', depfile: name + '.d',
        depends: generated_headers,
        command: nvcc_compile + nvcc_without_cxx_runtime + ['-x', 'cu'])]}
  endforeach
endif

if have_toml and get_option('max_rank') >= 3
  check_programs += {'name': 'named-axes', 'suites': ['host'],
    'sources': [files('named.c'), custom_target('test arrays', input: 'arrays.toml',
      output: 'arrays.h', command: generate_axes, depend_files: generator_sources)]}
endif

if get_option('examples')
  foreach name, suites : {'vlasov': ['host', 'gpu'], 'lattice_boltzmann': ['host', 'gpu'],
                          'cufft_in_place': ['gpu'], 'cublas_gemm': ['gpu']}
    foreach suite : name in example_programs ? suites : []
      test(name, python, args: [run_example, suite, example_programs[name]], suite: suite,
        timeout: 300, is_parallel: suite == 'host')
    endforeach
  endforeach
endif
