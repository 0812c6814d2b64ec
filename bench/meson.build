subdir('common')
subdir('alloc')
subdir('copy')
