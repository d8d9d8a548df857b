# Every step passes through these, so they are compiled as one.
checker_steps = static_library('checker_steps', 'execution.cpp', 'memory.cpp', 'races.cpp',
                               'interleaver.cpp', 'stepper.cpp', override_options: ['unity=on', 'unity_size=8'],
                               dependencies: [config, boost_context])

simulator_sources += files(
  'check.cpp',
  'choosers.cpp',
  'proof.cpp',
  'reduction.cpp',
  'search.cpp',
  'step.cpp',
  'story.cpp',
  'team.cpp',
  'token.cpp',
  'workload_program.cpp',
)
