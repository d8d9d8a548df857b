simulator_sources += files(
  'bench.cpp',
  'measured.cpp',
  'modelled_programs.cpp',
  'names.cpp',
  'predicted.cpp',
  'tally.cpp',
  'trial.cpp',
  'waits.cpp',
)
