# The optional library ndpitch-fortran. It shares the core's PIT_PRIVATE_API, and so its version.
have_fortran = add_languages('fortran', required: get_option('fortran'), native: false)
if not have_fortran
  subdir_done()
endif

# The descriptor's layout is the Fortran compiler's. Only gcc finds gfortran's header unaided.
fortran = meson.get_compiler('fortran')
binding_args = []
if fortran.get_id() == 'gcc'
  binding_args += '-idirafter' + run_command(fortran.cmd_array(), '-print-file-name=include',
    check: true).stdout().strip()
endif
have_fortran = cc.has_header('ISO_Fortran_binding.h', args: binding_args,
  required: get_option('fortran'))
if not have_fortran
  subdir_done()
endif

fortran_objects = static_library('fortran_objects', 'types.f90', 'calls.f90', 'ndpitch.f90',
  'descriptors.c', generated_headers,
  c_args: private_args + binding_args, include_directories: private_include, pic: true)
libndpitch_fortran = library('ndpitch-fortran',
  objects: fortran_objects.extract_all_objects(recursive: false), link_language: 'fortran',
  link_with: libndpitch, version: meson.project_version(), install: true)

# Meson does not install modules. This one holds all that it uses of the other two.
fortran_module = custom_target(output: 'ndpitch.mod', depends: fortran_objects,
  command: ['cp', fortran_objects.full_path() + '.p' / 'ndpitch.mod', '@OUTPUT@'],
  install: true, install_dir: get_option('includedir') / 'ndpitch/fortran')

ndpitch_fortran_dep = declare_dependency(link_with: [libndpitch_fortran, libndpitch],
  sources: fortran_module, include_directories: include_directories('.'))
meson.override_dependency('ndpitch-fortran', ndpitch_fortran_dep)

import('pkgconfig').generate(libndpitch_fortran, subdirs: 'ndpitch/fortran',
  requires: 'ndpitch = ' + meson.project_version(), description: 'The Fortran module of ndpitch')
