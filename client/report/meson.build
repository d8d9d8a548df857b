# Text and Markdown, which shmlabd needs for its help too.
documents = declare_dependency(
  link_with: static_library('documents', 'figures.cpp', 'markdown.cpp', 'plain_text.cpp',
                            'reference.cpp', override_options: ['optimization=1'],
                            dependencies: config),
  dependencies: config)

subdir('html')
cli_sources += [html_sources, html_assets]
cli_sources += files(
  'changes.cpp',
  'check_table.cpp',
  'columns.cpp',
  'comparison.cpp',
  'csv_table.cpp',
  'describe.cpp',
  'formats.cpp',
  'in_depth.cpp',
  'prediction_table.cpp',
  'published.cpp',
  'ranking.cpp',
  'releases.cpp',
  'sizing.cpp',
  'standings.cpp',
  'verdict_words.cpp',
)
