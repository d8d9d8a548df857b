subdir('sim')
subdir('model')
subdir('checker')

simulator_deps = [simulated, boost_context, declare_dependency(link_with: checker_steps)]
simulator = declare_dependency(
  link_with: static_library('simulator', simulator_sources,
                            cpp_pch: precompiled / 'standard.hpp', dependencies: simulator_deps),
  dependencies: simulator_deps)

daemon = declare_dependency(
  link_with: static_library('daemon', files(
    'service/child.cpp',
    'service/connection.cpp',
    'service/daemon.cpp',
    'service/host_load.cpp',
    'service/listener.cpp',
    'service/status.cpp',
    'service/supervised_run.cpp',
    'service/supervisor.cpp',
    'service/watchdog.cpp',
  ), override_options: ['optimization=1'], cpp_pch: precompiled / 'standard.hpp',
     dependencies: [native_link, libuv]),
  dependencies: [native_link, libuv])
