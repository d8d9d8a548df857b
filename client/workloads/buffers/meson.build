algorithm_sources += files('buffers.cpp', 'counting.cpp', 'foresight.cpp', 'spec.cpp')
