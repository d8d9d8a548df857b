# Both shmlab, which prepares a server, and shmlab-sim, which runs it, have these.
real_server = declare_dependency(
  link_with: static_library('real_server', files(
    'build.cpp',
    'cache.cpp',
    'cluster.cpp',
    'files.cpp',
    'kept.cpp',
    'notice.cpp',
    'prepare.cpp',
    'server.cpp',
    'source.cpp',
  ), override_options: ['optimization=1'], cpp_pch: precompiled / 'standard.hpp',
     dependencies: [config, host_files]),
  dependencies: [config, host_files])
