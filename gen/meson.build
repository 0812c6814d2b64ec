generated_headers = []
generated_include = include_directories('.')
