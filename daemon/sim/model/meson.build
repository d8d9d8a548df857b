simulator_sources += files(
  'predict.cpp',
)
