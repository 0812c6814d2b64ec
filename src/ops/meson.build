portable_sources += files('alloc.c', 'constant.c', 'copy.c', 'explain.c', 'fused.c',
  'halo_fill.c', 'halo_regions.c', 'named.c', 'plan.c', 'poison.c', 'reduce.c', 'reduce_gpu.c',
  'reduce_request.c', 'run.c', 'sweep.c', 'tensor_map.c', 'wrap.c')
