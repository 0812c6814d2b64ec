# Each example is one file that nvcc compiles as CUDA, or else the C compiler as plain C.
example_programs = {}
foreach name : ['heat', 'phase_space', 'rigid_bodies',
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
