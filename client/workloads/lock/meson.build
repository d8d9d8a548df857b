algorithm_sources += files('lock.cpp')
