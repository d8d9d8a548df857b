# Text and Markdown, which shmlabd needs for its help too.
documents = declare_dependency(
  link_with: static_library('documents', files(
    'report/figures.cpp',
    'report/markdown.cpp',
    'report/plain_text.cpp',
    'report/reference.cpp',
  ), override_options: ['optimization=1'], dependencies: config),
  dependencies: config)

cli_sources = files(
  'cli/calibrate.cpp',
  'cli/calibrate_host.cpp',
  'cli/calibrate_latency.cpp',
  'cli/commands.cpp',
  'cli/experiment.cpp',
  'cli/list.cpp',
  'cli/measure.cpp',
  'cli/output.cpp',
  'cli/plan.cpp',
  'cli/progress.cpp',
  'cli/result.cpp',
  'cli/status.cpp',
  'cli/top.cpp',
  'cli/top_view.cpp',
  'cli/worker.cpp',
  'install/completions.cpp',
  'install/manual.cpp',
  'report/check_table.cpp',
  'report/comparison.cpp',
  'report/describe.cpp',
  'report/formats.cpp',
  'report/in_depth.cpp',
  'report/metric.cpp',
  'report/prediction_table.cpp',
  'report/published.cpp',
  'report/ranking.cpp',
  'report/saved.cpp',
  'report/statistics.cpp',
  'report/verdicts.cpp',
)

subdir('report/html')
cli_sources += [html_sources, html_assets]

cli_deps = [documents, native_link, traces]
cli = declare_dependency(
  link_with: static_library('cli', cli_sources, override_options: ['optimization=1'],
                            cpp_pch: precompiled / 'with_json.hpp', dependencies: cli_deps),
  dependencies: cli_deps)
