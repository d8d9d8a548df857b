cli_sources += files('calibrate_host.cpp', 'calibrate_latency.cpp')
