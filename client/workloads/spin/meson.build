algorithm_sources += files('spin.cpp')
