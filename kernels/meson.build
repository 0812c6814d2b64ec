kernel_include = include_directories('.')
kernel_objects = []
