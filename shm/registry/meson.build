# shm/registry/NAME.hpp is generated from the registry NAME.txt, and defines NameRegistry.
switch_headers = []
foreach registry : registries
  switch_headers += custom_target(input: registry, output: '@BASENAME@.hpp', capture: true,
                                  command: [strategy_generator, 'switch', '@INPUT@'])
endforeach
strategy_switches = declare_dependency(sources: switch_headers)

algorithm_sources += custom_target(input: registries, output: 'table.cpp', capture: true,
                                   command: [strategy_generator, 'table', '@INPUT@'])
