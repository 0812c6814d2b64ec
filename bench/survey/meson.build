survey_sources = files('allocation.c', 'calls.c', 'checks.c', 'containers.c', 'copies.c', 'files.c',
  'grids.c', 'main.c', 'memory.c', 'queries.c', 'records.c', 'timing.c')
if have_cuda
  survey_sources += files('gpu_calls.c')
  survey_sources += custom_target('bench_survey_symbol', input: 'symbol.cu', output: 'symbol.o',
    depfile: 'symbol.d', depends: generated_headers,
    command: bench_nvcc_compile + nvcc_without_cxx_runtime)
endif
survey_args = have_dlpack ? dlpack_args + ['-DBENCH_HAVE_DLPACK'] : []
survey_deps = copy_bench_deps
if have_fortran
  survey_sources += files('wrapped_copy.f90')
  survey_args += '-DBENCH_HAVE_FORTRAN'
  survey_deps += ndpitch_fortran_dep
endif
if have_hdf5
  survey_args += '-DBENCH_HAVE_HDF5'
  survey_deps += ndpitch_hdf5_dep
endif
bench_survey = executable('bench-survey', survey_sources, c_args: survey_args,
  include_directories: '../copy', link_with: copy_cases, dependencies: survey_deps,
  link_language: have_fortran ? 'fortran' : 'c')
