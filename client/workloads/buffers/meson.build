algorithm_sources += files('buffers.cpp', 'spec.cpp')
