algorithm_sources += files('snapshot.cpp')
