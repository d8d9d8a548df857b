# shm/registry/NAME.hpp is generated from config/strategies/NAME.txt, and defines NameRegistry.
switch_headers = []
foreach setting, registry : strategy_registries
  switch_headers += custom_target(input: registry, output: setting + '.hpp', capture: true,
                                  command: [strategy_generator, 'switch', '@INPUT@'])
endforeach
strategy_switches = declare_dependency(sources: switch_headers)
