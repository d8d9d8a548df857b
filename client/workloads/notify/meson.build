algorithm_sources += files('notify.cpp', 'spec.cpp')
