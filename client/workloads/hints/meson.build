algorithm_sources += files('hints.cpp', 'spec.cpp')
