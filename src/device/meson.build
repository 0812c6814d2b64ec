device_sources = files('context.c', 'lane.c', 'launch.c', 'memory.c', 'pool.c', 'staging.c',
  'stream.c', 'trace.c', 'transfer.c')
absent_sources = files('absent.c', 'trace.c')
device_sources += files('graph.c', 'packed.c', 'texture.c')
absent_sources += files('absent_containers.c')
device_sources += files('process.c')
absent_sources += files('absent_process.c')
device_sources += files('processors.c')
absent_sources += files('absent_processors.c')
