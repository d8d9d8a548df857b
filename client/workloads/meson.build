algorithm_sources += files(
  'counter.cpp',
  'lock.cpp',
  'notify.cpp',
  'pacer.cpp',
  'registry.cpp',
  'run.cpp',
  'run_summary.cpp',
  'snapshot.cpp',
  'spin.cpp',
)
