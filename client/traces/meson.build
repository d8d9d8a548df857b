trace_sources = files(
  'block_writer.cpp',
  'buffercache.cpp',
  'lis.cpp',
  'load.cpp',
  'oracle_general.cpp',
  'page_key.cpp',
  'page_numbers.cpp',
  'table.cpp',
  'table_layout.cpp',
  'waldump.cpp',
)

traces = declare_dependency(
  link_with: static_library('traces', trace_sources, dependencies: [config]),
  dependencies: [config, native_link])
