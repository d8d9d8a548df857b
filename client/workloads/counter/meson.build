algorithm_sources += files('counter.cpp')
