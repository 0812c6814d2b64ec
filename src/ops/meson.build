portable_sources += files('alloc.c', 'copy.c', 'explain.c', 'plan.c', 'run.c', 'wrap.c')
portable_sources += files('fused.c')
portable_sources += files('halo_fill.c', 'halo_regions.c', 'reduce.c', 'reduce_gpu.c',
  'reduce_request.c')
portable_sources += files('poison.c')
portable_sources += files('named.c', 'sweep.c', 'tensor_map.c')
portable_sources += files('constant.c')
