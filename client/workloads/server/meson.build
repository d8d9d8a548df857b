algorithm_sources += files('spec.cpp')
