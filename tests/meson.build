# A folder registers a Check program by adding to `check_programs`:
#
#   check_programs += {'name': 'views', 'sources': files('views.c'), 'suites': ['double', 'gpu']}
#
# with 'dependencies', 'c_args', 'link_args' and 'timeout' if it needs them. Each suite gets its own program,
# tests/<name>-<suite>, linked statically so that it can reach the library's internals.
#
#   host       the real library; needs no GPU
#   double     the library on the CUDA test double
#   threads    the same, for programs worth running under ThreadSanitizer
#   gpu        the real library on a GPU; skipped without one
#   gpu-large  the same, for programs that need 20 GB of GPU memory or more, measure it or crash a kernel
check_programs = []

check_dep = dependency('check', required: false)
if get_option('tests').disabled()
  subdir_done()
elif not check_dep.found()
  # Debian's packages, unpacked and named in CPATH and LIBRARY_PATH.
  check_library = cc.find_library('check_pic', has_headers: 'check.h', required: get_option('tests'))
  if not check_library.found()
    subdir_done()
  endif
  check_dep = declare_dependency(dependencies: [check_library, cc.find_library('subunit')])
endif

test_include = private_include + include_directories('.')
subdir('double')
subdir('support')

run_example = files('run_example.py')

subdir('abi')
subdir('bench')
subdir('core')
subdir('host')
subdir('io')
subdir('index')
subdir('containers')
subdir('grids')
subdir('tools')
subdir('docs')
subdir('axes')
subdir('build')
subdir('interop')
subdir('differential')
subdir('faults')
subdir('mpi')
subdir('fuzz')

foreach program : check_programs
  foreach suite : program['suites']
    needs_gpu = suite.startswith('gpu')
    if have_cuda or not needs_gpu
      test(program['name'],
        executable(program['name'] + '-' + suite, program['sources'],
          c_args: program.get('c_args', []),
          link_args: program.get('link_args', []),
          dependencies: [test_deps[suite], program.get('dependencies', [])]),
        suite: suite, is_parallel: not needs_gpu, timeout: program.get('timeout', 300))
    endif
  endforeach
endforeach
