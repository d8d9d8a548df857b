native_link = declare_dependency(
  link_with: static_library('native_link', files(
    'attach.cpp',
    'clock_trust.cpp',
    'daemon_link.cpp',
    'host_files.cpp',
    'launcher.cpp',
    'pinning.cpp',
    'shared_block.cpp',
    'socket_address.cpp',
    'stalls.cpp',
  ), override_options: ['optimization=1'], cpp_pch: precompiled / 'standard.hpp',
     dependencies: [native, numa]),
  dependencies: [native, numa])
