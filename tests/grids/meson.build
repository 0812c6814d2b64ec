check_programs += {'name': 'halos', 'sources': files('halo_fill.c', 'halo_regions.c'),
  'suites': ['double', 'gpu']}
