# The settings that have a registry in this folder.
strategy_settings = [
  'alloc',
  'bgwriter',
  'counter',
  'freelist',
  'header',
  'hints',
  'latch',
  'lwlock',
  'mapping',
  'notify',
  'procarray',
  'queue',
  'reader',
  'ring-index',
  'slots',
  'spinlock',
  'sweep',
]

strategy_generator = find_program('generate.sh')
strategy_registries = {}
registry_files = []
foreach setting : strategy_settings
  strategy_registries += {setting: files(setting + '.txt')}
  registry_files += files(setting + '.txt')
endforeach

strategy_table = custom_target(input: registry_files, output: 'table.cpp', capture: true,
                               command: [strategy_generator, 'table', '@INPUT@'])
