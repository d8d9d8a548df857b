project('shmlab', 'cpp',
  version: '0.1.0',
  license: 'PostgreSQL',
  meson_version: '>=1.0.0',
  default_options: ['cpp_std=c++20', 'warning_level=2', 'optimization=2', 'debug=false',
                    'b_staticpic=false'])

cxx = meson.get_compiler('cpp')
# On AArch64, psabi notes each function whose calling convention differed before g++ 10.
add_project_arguments('-Wno-missing-field-initializers', '-Wno-psabi', language: 'cpp')
# A prediction is the same on every CPU. AArch64 would fuse multiply-adds, and make char unsigned.
add_project_arguments('-ffp-contract=off', '-fsigned-char', language: 'cpp')
add_project_arguments('-DSHMLAB_VERSION="@0@"'.format(meson.project_version()), language: 'cpp')
root = include_directories('.')
precompiled = meson.project_source_root() / 'config/precompiled'

fmt = dependency('fmt')
json = dependency('nlohmann_json')
xxhash = dependency('libxxhash')
toml = dependency('tomlplusplus')
libuv = dependency('libuv')
numa = dependency('numa')
libarchive = dependency('libarchive')
zlib = dependency('zlib')
iconv = dependency('iconv')
boost_context = dependency('boost', modules: ['context'], include_type: 'system')
threads = dependency('threads')
# A sanitizer brings its own heap.
jemalloc = get_option('b_sanitize') == 'none' ? dependency('jemalloc') : declare_dependency()

# The programs of a build tree find studies and machines through this link: see config/base/paths.cpp.
run_command('ln', '-sfn', meson.project_source_root() / 'config',
            meson.project_build_root() / 'data', check: true)

subdir('config')
subdir('shm')
subdir('client/harness')
subdir('client/workloads')
subdir('shm/registry')  # After the workloads, which may add registries.

# The algorithms are compiled twice, once against each implementation of the cpu interface.
algorithm_deps = [config, strategy_switches]
native_cpu = declare_dependency(compile_args: '-DSHMLAB_CPU_BACKEND="shm/cpu/native.hpp"')
native = declare_dependency(
  link_with: static_library('native', algorithm_sources, 'shm/cpu/native.cpp',
                            cpp_pch: precompiled / 'standard.hpp',
                            dependencies: [algorithm_deps, native_cpu]),
  dependencies: [algorithm_deps, native_cpu, threads])
virtual_cpu = declare_dependency(compile_args: '-DSHMLAB_CPU_BACKEND="shm/cpu/simulated.hpp"')
simulated = declare_dependency(
  link_with: static_library('simulated', algorithm_sources,
                            cpp_pch: precompiled / 'standard.hpp',
                            dependencies: [algorithm_deps, virtual_cpu]),
  dependencies: [algorithm_deps, virtual_cpu, threads])

subdir('client/native')
subdir('client/traces')
subdir('client/server')
subdir('client/experiment')
subdir('client/calibrate')
subdir('client/report')
subdir('client/cli')
subdir('daemon')

shmlab = executable('shmlab', 'client/cli/main.cpp', dependencies: [cli, jemalloc], install: true)
executable('shmlabd', 'daemon/service/main.cpp', dependencies: [daemon, documents, jemalloc],
           install: true)
executable('shmlab-sim', 'daemon/sim/main.cpp', dependencies: [simulator, jemalloc],
           install: true, install_dir: 'libexec/shmlab')
subdir('client/cli/install')

if get_option('tests')
  subdir('tests')
  # Built here, so that they lie beside the programs that they run.
  foreach name, suite : suites
    executable(name, suite['sources'], dependencies: [support, suite['dependencies']],
               cpp_pch: precompiled / 'with_catch.hpp',
               override_options: suite['options'], build_by_default: false)
  endforeach
  executable('ticket-schedules', ticket_schedules_sources, dependencies: simulator,
             build_by_default: false)
  executable('accuracy', 'tests/accuracy/sim/main.cpp', dependencies: [accuracy, jemalloc],
             override_options: unoptimised, build_by_default: false)
endif

if get_option('fuzz')
  subdir('tests/fuzz')
endif
