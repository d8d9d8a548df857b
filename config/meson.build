subdir('strategies')

config_sources = files(
  'areas/buffers.cpp',
  'areas/command.cpp',
  'areas/locks.cpp',
  'areas/notify.cpp',
  'areas/run.cpp',
  'json.cpp',
  'paths.cpp',
  'protocol.cpp',
  'releases.cpp',
  'resolve.cpp',
  'settings.cpp',
  'table.cpp',
  'text.cpp',
  'units.cpp',
)

# Nothing here is on a measured path, and less optimisation halves the time to compile it.
config_deps = [fmt, json, toml, xxhash]
config = declare_dependency(
  link_with: static_library('config', config_sources, strategy_table,
                            override_options: ['optimization=1'],
                            include_directories: root, dependencies: config_deps),
  include_directories: root,
  dependencies: config_deps)
