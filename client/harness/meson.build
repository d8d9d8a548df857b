algorithm_sources += files(
  'chrome_trace.cpp',
  'pacer.cpp',
  'run.cpp',
  'run_summary.cpp',
  'window.cpp',
)
