daemon_sources = files(
  'child.cpp',
  'connection.cpp',
  'daemon.cpp',
  'host_load.cpp',
  'listener.cpp',
  'status.cpp',
  'supervised_run.cpp',
  'supervisor.cpp',
  'watchdog.cpp',
)

daemon = declare_dependency(
  link_with: static_library('daemon', daemon_sources, override_options: ['optimization=1'],
                            cpp_pch: precompiled / 'standard.hpp',
                            dependencies: [native_link, libuv]),
  dependencies: [native_link, libuv])
