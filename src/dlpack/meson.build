# DLPack is one header, so its calls join the library without adding a dependency to it. The header
# is the compiler's own, or else the one that PyPI's apache-tvm-ffi ships.
have_dlpack = false
dlpack_args = []
if get_option('dlpack').disabled()
  subdir_done()
endif

tvm_ffi = run_command(python, '-c',
  'import importlib.util as u; print(u.find_spec("tvm_ffi").submodule_search_locations[0])',
  check: false)
candidates = [[]]
if tvm_ffi.returncode() == 0
  candidates += [['-I' + tvm_ffi.stdout().strip() / 'include']]
endif
foreach args : candidates
  if cc.compiles('#include <dlpack/dlpack.h>\nchar is_1[DLPACK_MAJOR_VERSION == 1 ? 1 : -1];',
      args: args, name: 'DLPack 1.x')
    have_dlpack = true
    dlpack_args = args
    break
  endif
endforeach
get_option('dlpack').require(have_dlpack,
  error_message: 'found no dlpack/dlpack.h of version 1.x; `pip install apache-tvm-ffi` brings one')
if not have_dlpack
  subdir_done()
endif

portable_sources += files('managed.c', 'tensor.c')
install_headers('../../include/ndpitch/dlpack.h', '../../include/ndpitch/python.h',
  subdir: 'ndpitch')
import('pkgconfig').generate(name: 'ndpitch-dlpack', requires: 'ndpitch', extra_cflags: dlpack_args,
  description: 'ndpitch with the DLPack header that it was built on')
