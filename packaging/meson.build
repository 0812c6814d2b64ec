# What CMake's find_package(ndpitch) reads. Meson's own helpers for this would need CMake.
cmake_folder = get_option('libdir') / 'cmake' / 'ndpitch'
cmake_values = {
  'VERSION': meson.project_version(),
  'INCLUDE_FOLDER': run_command(python, '-c', 'import os, sys; print(os.path.relpath(*sys.argv[1:]))',
    get_option('prefix') / get_option('includedir'), get_option('prefix') / get_option('libdir'),
    check: true).stdout().strip(),
  'HAVE_CUDA': have_cuda ? 'TRUE' : 'FALSE',
  'CUDA_LIBRARY_FOLDERS': have_cuda ? ';'.join(cuda_library_dirs) : '',
}
foreach name : ['ndpitch-config.cmake', 'ndpitch-config-version.cmake']
  configure_file(input: name + '.in', output: name, configuration: cmake_values, format: 'cmake@',
    install_dir: cmake_folder)
endforeach
