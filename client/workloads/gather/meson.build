algorithm_sources += files('gather.cpp', 'leader.cpp', 'plan.cpp', 'spec.cpp')
