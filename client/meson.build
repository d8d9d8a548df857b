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
  'calibrate/calibrate_host.cpp',
  'calibrate/calibrate_latency.cpp',
  'cli/commands.cpp',
  'cli/experiment.cpp',
  'cli/list.cpp',
  'experiment/measure.cpp',
  'cli/output.cpp',
  'experiment/plan.cpp',
  'experiment/progress.cpp',
  'experiment/result.cpp',
  'cli/status.cpp',
  'cli/top.cpp',
  'cli/top_view.cpp',
  'experiment/worker.cpp',
  'cli/install/completions.cpp',
  'cli/install/manual.cpp',
  'report/check_table.cpp',
  'report/comparison.cpp',
  'report/describe.cpp',
  'report/formats.cpp',
  'report/in_depth.cpp',
  'report/metric.cpp',
  'report/prediction_table.cpp',
  'report/published.cpp',
  'report/ranking.cpp',
  'experiment/saved.cpp',
  'experiment/statistics.cpp',
  'experiment/verdicts.cpp',
)

subdir('report/html')
cli_sources += [html_sources, html_assets]

cli_deps = [documents, native_link, traces]
cli = declare_dependency(
  link_with: static_library('cli', cli_sources, override_options: ['optimization=1'],
                            cpp_pch: precompiled / 'with_json.hpp', dependencies: cli_deps),
  dependencies: cli_deps)
