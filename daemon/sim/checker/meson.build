simulator_sources += files(
  'check.cpp',
)
