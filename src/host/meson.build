portable_sources += files(
  'attempts.c', 'blocks.c',
  'conversion.c',
  'host.c',
  'kernels_avx2.c',
  'kernels_portable.c',
  'pool.c',
  'plan.c',
  'thread_count.c',
)
portable_sources += files('records.c')
portable_sources += files('fold.c', 'reduce.c')
