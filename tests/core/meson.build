# On the double each topic is a program, so that they run side by side. On a GPU they share one,
# since CUDA is slow to start.
common = files('common.c')
on_gpu = []
foreach topic : ['layout', 'memory', 'views', 'inspect', 'refusals', 'pitfalls', 'copy', 'convert',
                 'repeats', 'overlap', 'near', 'graphs', 'per_thread', 'threads', 'streams']
  source = files(topic + '.c')
  on_gpu += source
  check_programs += {'name': 'core-' + topic, 'sources': common + source,
    'suites': [topic == 'threads' ? 'threads' : 'double']}
endforeach

check_programs += [
  {'name': 'core', 'sources': common + on_gpu, 'suites': ['gpu']},
  {'name': 'core-large', 'sources': common + files('large.c'), 'suites': ['gpu-large']},
  {'name': 'core-far', 'sources': common + files('far.c'), 'suites': ['double']},
  {'name': 'core-no-gpu', 'sources': files('no_gpu.c'), 'suites': ['host']},
  {'name': 'core-devices', 'sources': common + files('devices.c'), 'suites': ['double']},
  {'name': 'core-resources', 'sources': common + files('resources.c'), 'suites': ['double']},
]
