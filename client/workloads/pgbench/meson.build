algorithm_sources += files('backend.cpp', 'long_transaction.cpp', 'pgbench.cpp', 'spec.cpp')
