simulator_sources += files(
  'caches.cpp',
  'computer.cpp',
  'explain.cpp',
  'hardware.cpp',
  'kernel.cpp',
  'modelled_run.cpp',
  'predict.cpp',
  'run_queues.cpp',
  'steady_state.cpp',
  'store_buffer.cpp',
  'trust.cpp',
  'world_names.cpp',
)
