algorithm_sources += files('page_pattern.cpp')
