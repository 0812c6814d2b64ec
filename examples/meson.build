# Each example is one file that nvcc compiles as CUDA, or else the C compiler as plain C.
# These hold kernels, so nvcc compiles them where there is one. Each lists its generated headers.
checked_examples = get_option('max_rank') >= 6 ? {'vlasov': []} : {}
if have_toml and get_option('max_rank') >= 4
  checked_examples += {'lattice_boltzmann': [custom_target('lattice', input: 'lattice.toml',
    output: 'lattice.h', command: generate_axes, depend_files: generator_sources)]}
endif
kernel_examples = checked_examples + {'heat_solver': [], 'many_buffers': [], 'phase_space': [],
  'ping_pong': [], 'rigid_bodies': [], 'structs_with_strings': [], 'texture': []}

example_programs = {}
foreach name, headers : kernel_examples
  source = files(name + '.c')
  if have_cuda
    source = custom_target(name + '_object', input: source, output: name + '.o',
      depfile: name + '.d', depends: generated_headers + headers,
      command: nvcc_compile + nvcc_without_cxx_runtime
        + ['-x', 'cu', '-I' + meson.current_build_dir()])
  endif
  if name == 'heat_solver'
    heat_solver = source
  else
    example_programs += {name: executable(name, source, headers,
      dependencies: [ndpitch_dep, cudart_dep, system_deps], link_language: 'c')}
  endif
endforeach

foreach name, library : {'heat': ndpitch_dep} + (have_mpi ? {'heat_mpi': ndpitch_mpi_dep} : {})
  example_programs += {name: executable(name, name + '.c', heat_solver,
    dependencies: [library, cudart_dep])}
endforeach
subdir('python')

foreach name, library : have_cuda ? {'cufft_in_place': 'cufft', 'cublas_gemm': 'cublas'} : {}
  found = cc.find_library(library, dirs: cuda_library_dirs, required: false)
  if found.found() and cc.has_header(library + '.h', dependencies: cudart_dep)
    example_programs += {name: executable(name, name + '.c',
      dependencies: [ndpitch_dep, cudart_dep, system_deps, found])}
  endif
endforeach
