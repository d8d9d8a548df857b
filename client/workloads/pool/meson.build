algorithm_sources += files(
  'bgwriter.cpp',
  'checkpointer.cpp',
  'pool_workload.cpp',
  'reclaimer.cpp',
  'settings.cpp',
  'warm_pool.cpp',
)
