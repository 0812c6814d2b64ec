# test_deps[suite] is all that a test program needs: the library, Check, main() and the helpers.
real_library = static_library('ndpitch_real',
  have_cuda ? device_sources + kernel_objects : absent_sources,
  objects: portable.extract_all_objects(recursive: false), c_args: private_args,
  include_directories: private_include, dependencies: system_deps + cudart_dep)
real_dep = declare_dependency(dependencies: cudart_dep, link_with: real_library)

# The library inside a module to load, as in a plugin that links it statically.
modules_with_library = {}
foreach name, parts : {'real': [real_library, cudart_dep], 'double': [double_library, []]}
  modules_with_library += {name: shared_module(name, 'limits.c', link_whole: parts[0],
    include_directories: test_include, dependencies: [system_deps, parts[1]],
    link_args: '-Wl,-Bsymbolic')}
endforeach

test_deps = {}
foreach name, back_end : {
  'host': {'library': real_dep, 'args': []},
  'double': {'library': double_dep, 'args': ['-DTEST_CUDA']},
  'gpu': {'library': real_dep, 'args': ['-DTEST_CUDA', '-DTEST_GPU']},
}
  if have_cuda or name != 'gpu'
    base_dep = declare_dependency(sources: generated_headers, include_directories: test_include,
      compile_args: private_args + back_end['args'],
      dependencies: [back_end['library'], check_dep, system_deps])
    support = static_library('support_' + name,
      'limits.c', 'main.c', 'memory.c', 'naive.c', 'random.c', dependencies: base_dep)
    test_deps += {name: declare_dependency(link_with: support, dependencies: base_dep)}
  endif
endforeach
test_deps += {'threads': test_deps['double'], 'gpu-large': test_deps.get('gpu', [])}
