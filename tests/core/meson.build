# On the double each topic is a program, so that they run side by side. On a GPU they share one,
# since CUDA is slow to start.
common = files('common.c')
on_gpu = []
foreach topic : ['convert', 'copy', 'graphs', 'overlap', 'per_thread', 'pitfalls', 'streams', 'threads']
  source = files(topic + '.c')
  on_gpu += source
  check_programs += {'name': 'core-' + topic, 'sources': common + source,
    'suites': [topic == 'threads' ? 'threads' : 'double']}
endforeach

check_programs += [
  {'name': 'core', 'sources': common + on_gpu, 'suites': ['gpu']},
  {'name': 'core-large', 'sources': common + files('large.c'), 'suites': ['gpu-large']},
]
