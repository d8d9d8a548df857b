trace_sources = files(
  'block_writer.cpp',
  'buffercache.cpp',
  'column_names.cpp',
  'lis.cpp',
  'load.cpp',
  'oracle_general.cpp',
  'page_cells.cpp',
  'page_key.cpp',
  'page_numbers.cpp',
  'probes.cpp',
  'table.cpp',
  'table_layout.cpp',
  'waldump.cpp',
)

trace_library = static_library('traces', trace_sources, dependencies: config)
traces = declare_dependency(link_with: trace_library, dependencies: [config, native_link])
