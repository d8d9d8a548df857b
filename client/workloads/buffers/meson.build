algorithm_sources += files('buffers.cpp', 'foresight.cpp', 'spec.cpp')
