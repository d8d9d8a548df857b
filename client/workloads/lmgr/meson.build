algorithm_sources += files('lmgr.cpp')
