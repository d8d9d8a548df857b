html_sources = files('chart.cpp', 'charts.cpp', 'markup.cpp', 'page.cpp')

html_assets = custom_target(
  input: [get_option('chart_js'), 'report.js', 'report.css'], output: 'assets.cpp', capture: true,
  command: [find_program('embed.sh'), 'chart_library', '@INPUT0@', 'script', '@INPUT1@',
            'style', '@INPUT2@'])
