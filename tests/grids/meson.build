check_programs += {'name': 'halos', 'sources': files('halo_fill.c', 'halo_regions.c', 'reference.c'),
  'suites': ['double', 'gpu']}
check_programs += {'name': 'reductions', 'sources': files('reduce.c', 'reduce_edges.c', 'reference.c'),
  'suites': ['double', 'gpu']}
check_programs += {'name': 'large-reductions', 'sources': files('reduce_large.c'),
  'suites': ['gpu-large']}
