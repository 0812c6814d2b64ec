# The library with src/device built against a stand-in for the CUDA runtime; see double.h.
double_headers = declare_dependency(include_directories: include_directories('.'),
  compile_args: '-DPIT_DOUBLE')

double_library = static_library('ndpitch_double', device_sources,
  'calls.c', 'capture.c', 'device.c', 'fetches.c', 'kernels.c', 'memory.c', 'pools.c',
  'registered.c', 'streams.c', 'teams.c', 'textures.c', 'transfers.c',
  objects: portable.extract_all_objects(recursive: false), c_args: private_args,
  include_directories: private_include, dependencies: system_deps + double_headers,
  override_options: 'optimization=1')
double_dep = declare_dependency(dependencies: double_headers, link_with: double_library)

check_programs += {'name': 'cuda-rules', 'sources': files('rules.c'), 'suites': ['double', 'gpu']}
