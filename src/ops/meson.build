portable_sources += files('alloc.c', 'copy.c', 'explain.c', 'plan.c', 'run.c', 'wrap.c')
