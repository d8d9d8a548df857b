algorithm_sources += files('pgbench.cpp', 'spec.cpp')
