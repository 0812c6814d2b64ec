kernel_include = include_directories('.')
kernel_objects = []
foreach name : have_cuda ? ['kernels', 'reduce'] : []
  kernel_objects += custom_target(input: name + '.cu', output: name + '.o', depfile: name + '.d',
    depends: generated_headers,
    command: nvcc_compile + nvcc_without_cxx_runtime + ['-I' + meson.project_source_root() / 'src'])
endforeach
