test('per-thread-names', python, args: files('test_per_thread.py'), suite: 'build')

if get_option('default_library') == 'static'
  subdir_done()
endif

abi_libraries = {'ndpitch': libndpitch}
abi_libraries += have_dlpack ? {'dlpack': libndpitch} : {}
abi_libraries += have_mpi ? {'mpi': libndpitch_mpi} : {}
abi_libraries += have_hdf5 ? {'hdf5': libndpitch_hdf5} : {}

abi_updates = []
foreach part, library : abi_libraries
  abi_arguments = [meson.project_build_root(), part, library, cc.cmd_array()]
  test('abi-' + part, python, args: [files('check.py'), 'compare', abi_arguments], suite: 'build',
    timeout: 120)
  abi_updates += run_target('update-abi-' + part,
    command: [python, files('check.py'), 'update', abi_arguments])
endforeach
alias_target('update-abi', abi_updates)
