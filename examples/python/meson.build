# The module is for the Python on PATH and, being on the limited API, for any other from 3.9 on.
python_include = run_command(python, '-c',
  'import sysconfig; print(sysconfig.get_path("include"))', check: true).stdout().strip()
python_dep = declare_dependency(compile_args: ['-isystem' + python_include] + dlpack_args)
have_python_module = have_dlpack and cc.has_header('Python.h', dependencies: python_dep)
if not have_python_module
  subdir_done()
endif

source = files('solver.c')
if have_cuda
  source = custom_target('solver_object', input: source, output: 'solver.o', depfile: 'solver.d',
    depends: generated_headers, command: nvcc_compile + nvcc_without_cxx_runtime + dlpack_args
      + ['-isystem', python_include, '-x', 'cu'])
endif
solver_module = shared_module('solver', source, name_prefix: '', link_language: 'c',
  dependencies: [ndpitch_dep, cudart_dep, python_dep])
