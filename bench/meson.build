subdir('common')
subdir('alloc')
subdir('copy')
subdir('chunks')
