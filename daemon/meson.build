subdir('sim')
daemon = native
