# Text and Markdown, which shmlabd needs for its help too.
documents = declare_dependency(
  link_with: static_library('documents', 'figures.cpp', 'markdown.cpp', 'plain_text.cpp',
                            'reference.cpp', override_options: ['optimization=1'],
                            dependencies: config),
  dependencies: config)

subdir('html')
cli_sources += [html_sources, html_assets]
cli_sources += files(
  'answer.cpp',
  'changes.cpp',
  'charts/axes.cpp',
  'charts/chart.cpp',
  'charts/charts.cpp',
  'charts/plot.cpp',
  'check_table.cpp',
  'chosen.cpp',
  'columns.cpp',
  'comparison.cpp',
  'csv_table.cpp',
  'curve.cpp',
  'describe.cpp',
  'formats.cpp',
  'grid.cpp',
  'grid_table.cpp',
  'in_depth.cpp',
  'limits.cpp',
  'point_rows.cpp',
  'prediction_table.cpp',
  'published.cpp',
  'rivalry.cpp',
  'sizing.cpp',
  'standings.cpp',
  'trust.cpp',
  'warnings.cpp',
)
