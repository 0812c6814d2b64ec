device_sources = files('context.c', 'lane.c', 'launch.c', 'memory.c', 'pool.c', 'staging.c',
  'stream.c', 'trace.c', 'transfer.c')
absent_sources = files('absent.c', 'trace.c')
