if not unsanitized or get_option('default_library') == 'static'
  subdir_done()
endif
loadable = get_option('default_library') == 'both' ? libndpitch.get_shared_lib() : libndpitch
foreach suite : have_cuda ? ['host', 'gpu'] : ['host']
  test('numpy', python, args: [files('test_numpy.py'), loadable, suite], suite: suite,
    is_parallel: suite == 'host', timeout: 300)
endforeach
