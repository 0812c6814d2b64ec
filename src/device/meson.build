device_sources = files('context.c', 'graph.c', 'lane.c', 'launch.c', 'loan.c', 'memory.c', 'packed.c',
  'peek.c', 'pipeline.c', 'pool.c', 'process.c', 'staging.c', 'stream.c', 'tensor_map.c',
  'texture.c', 'trace.c', 'transfer.c')
absent_sources = files('absent.c', 'trace.c')
