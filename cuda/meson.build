# Finds the CUDA toolkit. Meson's own CUDA support misses header changes and cannot link the runtime
# statically in older versions, so nvcc runs through custom targets:
#
#   custom_target(input: 'k.cu', output: 'k.o', depfile: 'k.d', depends: generated_headers,
#                 command: nvcc_compile)
nvcc = find_program('nvcc', required: get_option('cuda'))
have_cuda = nvcc.found()
cudart_dep = dependency('', required: false)
if have_cuda
  cuda_root = import('fs').parent(import('fs').parent(nvcc.full_path()))
  cudart_dep = declare_dependency(
    compile_args: ['-isystem', cuda_root / 'include'],
    dependencies: [cc.find_library('cudart_static', dirs: cuda_root / 'lib64'),
      dependency('threads'), cc.find_library('dl'), cc.find_library('rt')])
  archs = get_option('gpu_archs').length() > 0 ? get_option('gpu_archs') : ['90']
  nvcc_compile = [nvcc, '-O3', '-std=c++17', '-Xcompiler=-fPIC',
    '-I' + meson.project_source_root() / 'include', '-I' + meson.project_build_root() / 'gen',
    '-MD', '-MF', '@DEPFILE@', '-c', '@INPUT@', '-o', '@OUTPUT@']
  foreach arch : archs
    nvcc_compile += '-gencode=arch=compute_@0@,code=sm_@0@'.format(arch)
  endforeach
endif
