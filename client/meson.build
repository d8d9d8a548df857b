cli_sources = files(
  'cli/measure.cpp',
  'cli/plan.cpp',
  'cli/progress.cpp',
  'cli/result.cpp',
  'cli/worker.cpp',
  'report/statistics.cpp',
)

cli = declare_dependency(
  link_with: static_library('cli', cli_sources, override_options: ['optimization=1'],
                            dependencies: [native_link, traces]),
  dependencies: [native_link, traces])
