portable_sources += files('company.c', 'explain.c', 'halo_launch.c', 'halo_moves.c', 'in_place.c',
  'launch.c', 'limits.c', 'loads.c', 'move.c', 'overlap.c', 'passes.c', 'pieces.c', 'record_move.c',
  'record_way.c', 'records.c', 'reduce_job.c', 'reduce_launch.c', 'reduce_packs.c',
  'reduce_few.c', 'reduce_stages.c', 'route.c',
  'rows.c', 'schedule.c', 'strategy.c', 'surfaces.c', 'sweep.c', 'swizzle.c', 'tensor_map.c',
  'tile.c', 'tile_convert.c', 'tile_cost.c', 'tile_shape.c', 'weave.c', 'wide_records.c')
