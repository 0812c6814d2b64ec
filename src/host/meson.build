portable_sources += files('host.c', 'thread_count.c')
