subdir('service')
subdir('sim')
subdir('model')
subdir('checker')

simulator_deps = [simulated, boost_context, declare_dependency(link_with: checker_steps)]
simulator = declare_dependency(
  link_with: static_library('simulator', simulator_sources,
                            cpp_pch: precompiled / 'standard.hpp', dependencies: simulator_deps),
  dependencies: simulator_deps)
