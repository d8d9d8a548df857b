subdir('registry')

algorithm_sources = files(
  'locks/backoff.cpp',
  'locks/lwlock.cpp',
  'locks/spinlock.cpp',
  'locks/test_locks.cpp',
  'notify/listener.cpp',
  'notify/queue.cpp',
  'notify/sender.cpp',
  'procs/client.cpp',
  'procs/latch.cpp',
  'procs/procarray.cpp',
  'segment/layout.cpp',
  'segment/parts.cpp',
  'segment/segment.cpp',
  'segment/shape.cpp',
  'stats/activity.cpp',
  'stats/catalog.cpp',
  'stats/histogram.cpp',
  'stats/sample.cpp',
  'stats/wait.cpp',
)
