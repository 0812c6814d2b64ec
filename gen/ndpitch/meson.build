# A target's outputs land in its own folder, and these must be found as <ndpitch/NAME.h>.
generated_names = ['ranks.h']
foreach rank : range(1, get_option('max_rank') + 1)
  generated_names += 'rank@0@.h'.format(rank)
endforeach
generated_headers = [custom_target('index headers', output: generated_names,
  command: generate_headers, depend_files: generator_sources,
  install: true, install_dir: get_option('includedir') / 'ndpitch')]
