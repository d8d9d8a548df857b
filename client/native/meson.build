# The simulator, which has the other cpu interface, needs this too.
host_files = declare_dependency(
  link_with: static_library('host_files', 'host_files.cpp', dependencies: [config, numa],
                            override_options: ['optimization=1']),
  dependencies: numa)

native_link = declare_dependency(
  link_with: static_library('native_link', files(
    'attach.cpp',
    'clock_trust.cpp',
    'daemon_link.cpp',
    'launcher.cpp',
    'pinning.cpp',
    'shared_block.cpp',
    'socket_address.cpp',
    'stalls.cpp',
  ), override_options: ['optimization=1'], cpp_pch: precompiled / 'standard.hpp',
     dependencies: [native, numa, host_files]),
  dependencies: [native, numa, host_files])
