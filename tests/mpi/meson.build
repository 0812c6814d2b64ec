mpirun = find_program('mpirun', required: false)
if not have_mpi or not mpirun.found()
  subdir_done()
endif

# Open MPI does not free all that it allocates. The double counts the library's own buffers.
mpi_environment = {'ASAN_OPTIONS': 'detect_leaks=0'}
on_this_machine = find_program(meson.project_source_root() / 'scripts' / 'mpirun-local')

rank_counts = {'double': [1, 2, 3, 5, 8], 'host': [3]}
if have_cuda
  rank_counts += {'gpu': [1, 2, 5], 'gpu-large': [2]}
endif
usual_sources = files('decomposition.c', 'files.c', 'halo.c', 'redistribute.c', 'reduce.c')
foreach suite, counts : rank_counts
  program = executable('mpi-' + suite, 'ranks.c', suite == 'gpu-large' ? 'large.c' : usual_sources,
    link_with: mpi_objects, link_args: '-Wl,--wrap=_ck_assert_failed',
    dependencies: [test_deps[suite], mpi_deps])
  foreach count : counts
    test('mpi-@0@-ranks'.format(count), on_this_machine, args: [count.to_string(), program],
      env: mpi_environment, suite: suite, is_parallel: false, timeout: 300)
  endforeach
endforeach

program = executable('mpi-failures', 'ranks.c', 'failures.c', 'faults.c', link_with: mpi_objects,
  link_args: '-Wl,--wrap=_ck_assert_failed,--wrap=memfd_create,--wrap=ftruncate64,--wrap=mmap64,'
    + '--wrap=munmap',
  dependencies: [test_deps['double'], mpi_deps, injection_dep])
test('mpi-failures', on_this_machine, args: ['3', program], env: mpi_environment, suite: 'double',
  is_parallel: false, timeout: 300)

if get_option('examples')
  foreach suite, where : {'host': 'CPU'} + (have_cuda ? {'gpu': 'GPU'} : {})
    test('mpi-heat', python, env: mpi_environment, suite: suite, is_parallel: false, timeout: 300,
      args: [files('test_heat.py'), where, on_this_machine.full_path(), example_programs['heat'],
        example_programs['heat_mpi']])
  endforeach
endif
