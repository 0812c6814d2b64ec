if not unsanitized
  subdir_done()
endif
foreach suite : ['host', 'double'] + (have_cuda ? ['gpu'] : [])
  test('numpy', python, suite: suite, is_parallel: suite != 'gpu', timeout: 300,
    args: [files('test_numpy.py'), modules_with_library[suite == 'double' ? suite : 'real'], suite])
endforeach
