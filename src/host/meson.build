portable_sources += files('attempts.c', 'blocks.c', 'buffers.c', 'conversion.c', 'fold.c', 'host.c',
  'kernels_avx2.c', 'kernels_portable.c', 'pages.c', 'plan.c', 'pool.c', 'records.c',
  'reduce.c', 'thread_count.c')
