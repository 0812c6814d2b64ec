# Each example is one file that nvcc compiles as CUDA, or else the C compiler as plain C.
example_programs = {}
foreach name : ['phase_space', 'rigid_bodies',
  'many_buffers', 'ping_pong', 'structs_with_strings', 'texture']
  source = files(name + '.c')
  if have_cuda
    source = custom_target(name + '_object', input: source, output: name + '.o',
      depfile: name + '.d', depends: generated_headers,
      command: nvcc_compile + nvcc_without_cxx_runtime + ['-x', 'cu'])
  endif
  example_programs += {name: executable(name, source, dependencies: [ndpitch_dep, cudart_dep],
    link_language: 'c')}
endforeach

# The two heat programs are plain C, and share such a file.
heat_solver = files('heat_solver.c')
if have_cuda
  heat_solver = custom_target('heat_solver_object', input: heat_solver, output: 'heat_solver.o',
    depfile: 'heat_solver.d', depends: generated_headers,
    command: nvcc_compile + nvcc_without_cxx_runtime + ['-x', 'cu'])
endif
foreach name, library : {'heat': ndpitch_dep} + (have_mpi ? {'heat_mpi': ndpitch_mpi_dep} : {})
  example_programs += {name: executable(name, name + '.c', heat_solver,
    dependencies: [library, cudart_dep])}
endforeach
subdir('python')

# These check themselves against a known answer, on the GPU if there is one.
checked_examples = get_option('max_rank') >= 6 ? {'vlasov': []} : {}
if have_toml and get_option('max_rank') >= 4
  checked_examples += {'lattice_boltzmann': [custom_target('lattice', input: 'lattice.toml',
    output: 'lattice.h', command: generate_axes, depend_files: generator_sources)]}
endif
foreach name, headers : checked_examples
  source = files(name + '.c')
  if have_cuda
    source = custom_target(name + '_object', input: source, output: name + '.o',
      depfile: name + '.d', depends: generated_headers + headers,
      command: nvcc_compile + nvcc_without_cxx_runtime
        + ['-x', 'cu', '-I' + meson.current_build_dir()])
  endif
  example_programs += {name: executable(name, source, headers,
    dependencies: [ndpitch_dep, cudart_dep, system_deps], link_language: 'c')}
endforeach

# A minimal toolkit has neither library.
foreach name, library : have_cuda ? {'cufft_in_place': 'cufft', 'cublas_gemm': 'cublas'} : {}
  found = cc.find_library(library, dirs: cuda_library_dirs, required: false)
  if found.found() and cc.has_header(library + '.h', dependencies: cudart_dep)
    example_programs += {name: executable(name, name + '.c',
      dependencies: [ndpitch_dep, cudart_dep, system_deps, found])}
  endif
endforeach
