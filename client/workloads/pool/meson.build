algorithm_sources += files(
  'bgwriter.cpp',
  'checkpointer.cpp',
  'pool_workload.cpp',
  'private_pool.cpp',
  'reclaimer.cpp',
  'settings.cpp',
  'warm_pool.cpp',
)
