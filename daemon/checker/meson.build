# Every step passes through these four, so they are compiled as one.
checker_steps = static_library('checker_steps', 'execution.cpp', 'memory.cpp', 'races.cpp',
                               'interleaver.cpp', override_options: ['unity=on'],
                               dependencies: [config, boost_context])

simulator_sources += files(
  'check.cpp',
  'choosers.cpp',
  'search.cpp',
  'step.cpp',
  'story.cpp',
  'token.cpp',
  'workload_program.cpp',
)
