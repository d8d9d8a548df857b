cli_sources += files(
  'cache.cpp',
  'calibrate.cpp',
  'commands.cpp',
  'experiment.cpp',
  'install/completions.cpp',
  'install/manual.cpp',
  'list.cpp',
  'output.cpp',
  'presenter.cpp',
  'status.cpp',
  'top.cpp',
  'top_view.cpp',
)

cli_deps = [documents, native_link, traces, real_server]
cli = declare_dependency(
  link_with: static_library('cli', cli_sources, override_options: ['optimization=1'],
                            cpp_pch: precompiled / 'standard.hpp', dependencies: cli_deps),
  dependencies: cli_deps)
