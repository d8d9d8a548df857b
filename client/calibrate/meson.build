cli_sources += files('calibrate_host.cpp', 'calibrate_latency.cpp', 'latency_levels.cpp',
                     'latency_matrix.cpp')
