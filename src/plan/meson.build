portable_sources += files('in_place.c', 'launch.c', 'limits.c', 'loads.c', 'move.c', 'overlap.c',
  'passes.c', 'pieces.c', 'route.c', 'rows.c', 'schedule.c', 'swizzle.c', 'tile.c',
  'tile_convert.c', 'tile_cost.c', 'tile_shape.c')
portable_sources += files('records.c')
portable_sources += files('halo_launch.c', 'halo_moves.c', 'reduce_job.c', 'reduce_launch.c', 'reduce_packs.c')
portable_sources += files('sweep.c', 'tensor_map.c')
