subdir('strategies')

config_sources = files(
  'areas/buffers.cpp',
  'areas/check.cpp',
  'areas/command.cpp',
  'areas/gather.cpp',
  'areas/hints.cpp',
  'areas/locks.cpp',
  'areas/notify.cpp',
  'areas/pgbench.cpp',
  'areas/run.cpp',
  'settings/flags.cpp',
  'wire/json.cpp',
  'settings/machine.cpp',
  'base/paths.cpp',
  'wire/protocol.cpp',
  'settings/releases.cpp',
  'settings/resolve.cpp',
  'settings/scenario.cpp',
  'settings/settings.cpp',
  'settings/table.cpp',
  'base/text.cpp',
  'files/toml_file.cpp',
  'base/units.cpp',
)

# These read traces of many gigabytes.
input_sources = files('files/csv.cpp', 'files/input_file.cpp')
input = static_library('input', input_sources, include_directories: root,
                       dependencies: [fmt, libarchive, zlib])

# Nothing else here is on a measured path, and less optimisation halves the time to compile it.
config_deps = [cli11, fmt, json, toml, xxhash, libarchive, zlib]
config = declare_dependency(
  link_with: static_library('config', config_sources, strategy_table, link_whole: input,
                            cpp_pch: precompiled / 'standard.hpp',
                            override_options: ['optimization=1'],
                            include_directories: root, dependencies: config_deps),
  include_directories: root,
  dependencies: config_deps)
