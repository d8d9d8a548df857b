html_sources = files('chart_spec.cpp', 'markup.cpp', 'page.cpp')

chart_js = get_option('chart_js')
# report.js is written for one major version, which the file's first lines name.
if run_command('grep', '-qsF', 'Chart.js v3.', chart_js, check: false).returncode() != 0
  warning('HTML reports will have no charts: there is no Chart.js 3 at', chart_js)
  chart_js = configure_file(output: 'no_chart.js', command: ['true'], capture: true)
endif

html_assets = custom_target(
  input: [chart_js, 'report.js', 'report.css'], output: 'assets.cpp', capture: true,
  command: [find_program('embed.sh'), 'chart_library', '@INPUT0@', 'script', '@INPUT1@',
            'style', '@INPUT2@'])
