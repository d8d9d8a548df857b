# A registry is named after its setting. A module may keep one in its own folder, and add it there.
registries = files(
  'alloc.txt',
  'bgwriter.txt',
  'clog.txt',
  'counter.txt',
  'freelist.txt',
  'header.txt',
  'hints.txt',
  'latch.txt',
  'lwlock.txt',
  'mapping.txt',
  'notify.txt',
  'policy.txt',
  'procarray.txt',
  'queue.txt',
  'reader.txt',
  'ring-index.txt',
  'slots.txt',
  'slru.txt',
  'spinlock.txt',
  'sweep.txt',
  'wal-insert.txt',
  'wal-positions.txt',
)

strategy_generator = find_program('generate.sh')
