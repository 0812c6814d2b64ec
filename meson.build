project('ndpitch', 'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>=0.61',
  default_options: ['c_std=c11', 'buildtype=release', 'warning_level=3', 'default_library=both'])

cc = meson.get_compiler('c')
python = find_program('python3')

subdir('cuda')
subdir('gen')
subdir('include')
subdir('kernels')
subdir('src')
subdir('src/mpi')
subdir('tools')
subdir('src/fortran')
subdir('src/hdf5')
subdir('packaging')

# A project that uses this one wants the libraries alone.
if meson.is_subproject()
  subdir_done()
endif

if get_option('examples')
  subdir('examples')
endif
if get_option('bench')
  subdir('bench')
endif
subdir('tests')

summary({
  'CUDA': have_cuda ? '@0@ (@1@)'.format(toolkit['version'][0], nvcc.full_path()) : 'no: host only',
  'GPU architectures': have_cuda ? ', '.join(toolkit['architecture']) : 'none',
  'MPI': have_mpi ? mpi_dep.version() : 'no',
  'highest generated rank': get_option('max_rank'),
  'Fortran': have_fortran ? fortran.get_id() : 'no',
  'HDF5': have_hdf5 ? hdf5_dep.version() : 'no',
  'DLPack': have_dlpack ? 'yes' : 'no',
})
