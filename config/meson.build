subdir('strategies')

config_sources = files(
  'base/errors.cpp',
  'base/paths.cpp',
  'base/text.cpp',
  'base/units.cpp',
  'files/toml_file.cpp',
  'settings/assignments.cpp',
  'settings/flags.cpp',
  'settings/general.cpp',
  'settings/machine.cpp',
  'settings/releases.cpp',
  'settings/resolve.cpp',
  'settings/scenario.cpp',
  'settings/setting.cpp',
  'settings/settings.cpp',
  'settings/table.cpp',
  'settings/wait_events.cpp',
  'wire/fields.cpp',
  'wire/json.cpp',
  'wire/protocol.cpp',
  'wire/status.cpp',
)

# These read traces of many gigabytes.
input_sources = files('files/csv.cpp', 'files/input_file.cpp', 'files/psql_output.cpp')
input = static_library('input', input_sources, include_directories: root,
                       dependencies: [fmt, libarchive, zlib, iconv])

# Nothing else here is on a measured path, and less optimisation halves the time to compile it.
config_deps = [fmt, json, toml, xxhash, libarchive, zlib, iconv]
config = declare_dependency(
  link_with: static_library('config', config_sources, link_whole: input,
                            cpp_pch: precompiled / 'standard.hpp',
                            override_options: ['optimization=1'],
                            include_directories: root, dependencies: config_deps),
  include_directories: root,
  dependencies: config_deps)
