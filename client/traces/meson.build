trace_sources = files(
  'load.cpp',
)

traces = declare_dependency(
  link_with: static_library('traces', trace_sources, dependencies: [config, threads]),
  dependencies: [config, threads])
