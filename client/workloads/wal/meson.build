algorithm_sources += files('wal.cpp')
