catch2 = dependency('catch2')
unoptimised = ['optimization=0']  # Test code compiles in half the time, and its speed is no matter.

support = declare_dependency(
  link_with: static_library('support', 'support/browser.cpp', 'support/main.cpp', 'support/processes.cpp',
                            'support/program.cpp', 'support/real_server.cpp',
                            override_options: unoptimised, build_by_default: false,
                            dependencies: [catch2, config]),
  dependencies: [catch2, config, threads])

unit_sources = files(
  'unit/buffers_test.cpp',
  'unit/cpu_test.cpp',
  'unit/hints_test.cpp',
  'unit/measuring_test.cpp',
  'unit/queue_test.cpp',
  'unit/settings_test.cpp',
  'unit/statistics_test.cpp',
  'unit/traces_test.cpp',
  'unit/units_test.cpp',
)

sim_sources = files(
  'sim/checker_test.cpp',
  'sim/commit_log_test.cpp',
  'sim/fiber_test.cpp',
  'sim/guest_test.cpp',
  'sim/litmus_test.cpp',
  'sim/model_test.cpp',
  'sim/proof_test.cpp',
  'sim/reduction_test.cpp',
)

e2e_sources = files(
  'e2e/answer_test.cpp',
  'e2e/buffers_test.cpp',
  'e2e/building_test.cpp',
  'e2e/check_test.cpp',
  'e2e/command_test.cpp',
  'e2e/daemon_test.cpp',
  'e2e/docs_test.cpp',
  'e2e/faults_test.cpp',
  'e2e/gather_test.cpp',
  'e2e/hints_test.cpp',
  'e2e/html_test.cpp',
  'e2e/install_test.cpp',
  'e2e/locks_test.cpp',
  'e2e/model_test.cpp',
  'e2e/notify_test.cpp',
  'e2e/page_test.cpp',
  'e2e/plot_test.cpp',
  'e2e/policies_test.cpp',
  'e2e/saved_test.cpp',
  'e2e/server_test.cpp',
  'e2e/simulator_test.cpp',
  'e2e/sizing_test.cpp',
  'e2e/verdicts_test.cpp',
  'e2e/watching_test.cpp',
  'e2e/window_test.cpp',
  'e2e/write_path_test.cpp',
  'e2e/traces_test.cpp',
)

add_languages('c', native: false)  # For ck_ring, a peer whose header is not valid C++.
bench_sources = files(
  'bench/buffers_bench.cpp',
  'bench/checker_bench.cpp',
  'bench/command_bench.cpp',
  'bench/hints_bench.cpp',
  'bench/imitation_bench.cpp',
  'bench/intervals_bench.cpp',
  'bench/lock_bench.cpp',
  'bench/model_bench.cpp',
  'bench/notify_bench.cpp',
  'bench/pinned.cpp',
  'bench/queue_bench.cpp',
  'bench/queue_ck.c',
  'bench/server_bench.cpp',
  'bench/soak_bench.cpp',
  'bench/strategies_bench.cpp',
  'bench/target.cpp',
  'bench/trace_bench.cpp',
  'bench/write_path_bench.cpp',
)

ticket_schedules_sources = files('bench/sim/relacy.cpp', 'bench/sim/ticket_schedules.cpp')
accuracy_sources = files(
  'accuracy/sim/atomic_queue.cpp',
  'accuracy/sim/curves.cpp',
  'accuracy/sim/downs.cpp',
  'accuracy/sim/fit.cpp',
  'accuracy/sim/folly.cpp',
  'accuracy/sim/lockhammer.cpp',
  'accuracy/sim/report.cpp',
  'accuracy/sim/rig.cpp',
)
accuracy = declare_dependency(
  link_with: static_library('accuracy', accuracy_sources, dependencies: simulator,
                            override_options: ['optimization=1'], build_by_default: false),
  dependencies: simulator)

suites = {
  'unit-tests': {'sources': unit_sources, 'dependencies': [cli, daemon], 'options': unoptimised},
  'sim-tests': {'sources': sim_sources, 'dependencies': [accuracy], 'options': unoptimised},
  'e2e-tests': {'sources': e2e_sources, 'dependencies': [native], 'options': unoptimised},
  'benchmarks': {'sources': bench_sources, 'dependencies': [native_link], 'options': []},
}
