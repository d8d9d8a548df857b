subdir('service')
subdir('sim')
subdir('model')
subdir('checker')
subdir('guest')
subdir('server')

simulator_deps = [simulated, real_server, boost_context, declare_dependency(link_with: checker_steps)]
simulator = declare_dependency(
  link_with: static_library('simulator', simulator_sources,
                            cpp_pch: precompiled / 'standard.hpp', dependencies: simulator_deps),
  dependencies: simulator_deps)
