simulator_sources += files(
  'check.cpp',
  'choosers.cpp',
  'execution.cpp',
  'memory.cpp',
  'races.cpp',
  'scheduler.cpp',
  'search.cpp',
  'step.cpp',
  'story.cpp',
  'token.cpp',
  'workload_program.cpp',
)
