kernel_include = include_directories('.')
kernel_objects = []
if have_cuda
  kernel_objects += custom_target(input: 'kernels.cu', output: 'kernels.o', depfile: 'kernels.d',
    depends: generated_headers,
    command: nvcc_compile + nvcc_without_cxx_runtime + ['-I' + meson.project_source_root() / 'src'])
endif
