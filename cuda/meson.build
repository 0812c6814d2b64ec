# Finds the CUDA toolkit. Meson's own CUDA support misses header changes and cannot link the runtime
# statically in older versions, so nvcc runs through custom targets:
#
#   custom_target(input: 'k.cu', output: 'k.o', depfile: 'k.d', depends: generated_headers,
#                 command: nvcc_compile)
#
# Adding `nvcc_without_cxx_runtime` to the command gives an object that links like C.
have_cuda = false
cudart_dep = dependency('', required: false)

cuda_path = run_command(python, '-c', 'import os; print(os.environ.get("CUDA_PATH", ""))',
  check: true).stdout().strip()
nvcc = find_program(
  (cuda_path == '' ? [] : [cuda_path / 'bin' / 'nvcc'])
    + ['nvcc', '/usr/local/cuda/bin/nvcc', '/opt/cuda/bin/nvcc'],
  required: get_option('cuda'))
if not nvcc.found()
  subdir_done()
endif

answer = run_command(python, files('toolkit.py'), nvcc.full_path(), get_option('gpu_archs'),
  check: false)
cuda_required = get_option('cuda').enabled() or get_option('gpu_archs').length() > 0
if answer.returncode() != 0
  if cuda_required
    error(answer.stderr())
  endif
  warning('Building without CUDA, because ' + answer.stderr())
  subdir_done()
endif

toolkit = {'version': [], 'architecture': [], 'flag': [], 'include': [], 'library': []}
foreach line : answer.stdout().strip().split('\n')
  key = line.split('\t')[0]
  toolkit += {key: toolkit[key] + [line.split('\t')[1]]}
endforeach
cuda_library_dirs = toolkit['library']

cudart_static = cc.find_library('cudart_static', dirs: cuda_library_dirs, required: cuda_required)
if not cudart_static.found()
  warning('Building without CUDA, because the toolkit has no libcudart_static.a')
  subdir_done()
endif
have_cuda = true

cuda_include_args = []
foreach directory : toolkit['include']
  cuda_include_args += '-isystem' + directory
endforeach
cudart_dep = declare_dependency(compile_args: cuda_include_args,
  dependencies: [cudart_static, dependency('threads'), cc.find_library('dl'), cc.find_library('rt')])

nvcc_compile = [nvcc, '-O3', '-std=c++17', '-Xcompiler=-fPIC,-fvisibility=hidden,-Wall,-Wextra',
  toolkit['flag'], get_option('werror') ? ['-Werror=all-warnings'] : [],
  '-I' + meson.project_source_root() / 'include', '-I' + meson.project_build_root() / 'gen',
  '-MD', '-MF', '@DEPFILE@', '-c', '@INPUT@', '-o', '@OUTPUT@']
nvcc_without_cxx_runtime = ['-Xcompiler=-fno-exceptions,-fno-threadsafe-statics']
# Before CUDA 13, CUB includes <iostream>, whose static constructor is in libstdc++, for <ostream>.
if toolkit['version'][0].version_compare('<13')
  nvcc_without_cxx_runtime += ['-D_GLIBCXX_IOSTREAM', '--pre-include=ostream']
endif
