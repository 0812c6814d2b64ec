# Everything but src/device is the same with CUDA, without it, and on the test double.
portable_sources = []
subdir('array')
subdir('plan')
subdir('host')
subdir('device')
subdir('ops')
subdir('io')
subdir('containers')
subdir('dlpack')

private_include = [public_include, generated_include, kernel_include, include_directories('.')]
private_args = ['-D_GNU_SOURCE', '-ffp-contract=off', '-fno-trapping-math'] + dlpack_args
system_deps = [dependency('threads'), cc.find_library('m', required: false)]

# A project that builds the library with its own -ffast-math gets the same bits.
portable = static_library('portable', portable_sources, generated_headers,
  c_args: ['-fno-fast-math'] + private_args, include_directories: private_include,
  dependencies: system_deps, gnu_symbol_visibility: 'hidden', pic: true)

version_script = custom_target(output: 'ndpitch.map', capture: true, build_always_stale: true,
  command: [python, files('version_script.py'), meson.project_version()])

libndpitch = library('ndpitch', have_cuda ? device_sources + kernel_objects : absent_sources,
  objects: portable.extract_all_objects(recursive: false),
  c_args: private_args, include_directories: private_include,
  dependencies: system_deps + cudart_dep,
  # The CUDA runtime inside stays private, so it cannot clash with the application's. dlclose
  # leaves the library loaded, since its pools and pinned memory would otherwise be lost each time.
  link_args: cc.get_supported_link_arguments('-Wl,--exclude-libs,ALL', '-Wl,-z,nodelete')
    + ['-Wl,--version-script=' + version_script.full_path()], link_depends: version_script,
  gnu_symbol_visibility: 'hidden', version: meson.project_version(), install: true)

ndpitch_dep = declare_dependency(link_with: libndpitch, sources: generated_headers,
  include_directories: [public_include, generated_include])
meson.override_dependency('ndpitch', ndpitch_dep)

import('pkgconfig').generate(libndpitch, description: 'N-dimensional pitched arrays for CUDA')
