# Plain cc cannot link a sanitized library, and the pages use the default ranks.
if get_option('b_sanitize') in ['none', []] and get_option('max_rank') >= 6
  test('docs-code', python, suite: 'build', timeout: 600,
    args: [files('test_code.py'), meson.project_build_root(), have_cuda ? nvcc.full_path() : []],
    depends: [libndpitch, have_mpi ? libndpitch_mpi : [], have_hdf5 ? libndpitch_hdf5 : [],
      have_fortran ? [libndpitch_fortran, fortran_module] : []])
endif
