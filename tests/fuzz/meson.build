planner_fuzzer = files('descriptors.c', 'planner.c', '../core/common.c', '../grids/reference.c')
check_programs += {'name': 'wild-descriptors', 'sources': [planner_fuzzer, files('random_inputs.c')],
  'suites': ['double']}

# scripts/fuzz makes such a build.
if '-fsanitize=fuzzer-no-link' not in get_option('c_args')
  subdir_done()
endif

# Each is a short, repeatable run, unless later arguments ask for more. Meson would take
# libFuzzer's usual exit code for a skip.
foreach name, fuzzer : {
  'npy': {'sources': files('npy.c'), 'suite': 'host', 'runs': 100000},
  'planner': {'sources': planner_fuzzer, 'suite': 'double', 'runs': 10000},
}
  program = executable('fuzz-' + name, fuzzer['sources'], 'outside_check.c', '../support/main.c',
    c_args: '-Dmain=main_of_check', dependencies: test_deps[fuzzer['suite']],
    link_args: ['-fsanitize=fuzzer', '-Wl,--wrap=_ck_assert_failed'])
  seeds = []
  foreach header : name == 'npy' ? ['empty', 'fortran', 'nested', 'plain', 'record'] : []
    seeds += meson.current_source_dir() / 'headers' / header
  endforeach
  test('fuzz-' + name, program, suite: 'fuzz', timeout: 0, workdir: meson.current_build_dir(),
    args: ['-seed=1', '-runs=@0@'.format(fuzzer['runs']), '-max_len=400', '-len_control=0',
      '-error_exitcode=1', '-timeout=20', '-malloc_limit_mb=64'] +
      (seeds.length() > 0 ? ['-seed_inputs=' + ','.join(seeds)] : []))
endforeach
