device_sources = files()
absent_sources = files()
