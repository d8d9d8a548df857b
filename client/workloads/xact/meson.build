algorithm_sources += files('xact.cpp')
