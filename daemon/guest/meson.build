simulator_sources += files('guests.cpp', 'memory.cpp', 'player.cpp', 'turns.cpp')

# The folder that guest_folder() names. Guests are x86-64 programs, and only gcc builds them.
guest_folder = 'libexec/shmlab/guest'
guest_files = files('../server/module/names.c', '../server/module/requests.c')
if host_machine.cpu_family() == 'x86_64'
  add_languages('c', native: false)
  runtime = shared_library('shmlab-guest',
    'runtime/accesses.c',
    'runtime/atomics.c',
    'runtime/clocks.c',
    'runtime/files.c',
    'runtime/instructions.c',
    'runtime/mappings.c',
    'runtime/polls.c',
    'runtime/processes.c',
    'runtime/run_ahead.c',
    'runtime/sockets.c',
    'runtime/spins.c',
    'runtime/turns.c',
    'runtime/waits.c',
    # The reasons are in runtime.h.
    c_args: ['-D_GNU_SOURCE', '-mgeneral-regs-only', '-fno-builtin', '-ftls-model=initial-exec',
             '-fno-omit-frame-pointer', '-Wno-missing-field-initializers'],
    override_options: ['b_sanitize=none', 'c_std=gnu11', 'optimization=2'],
    include_directories: root, dependencies: threads, install: true, install_dir: guest_folder)

  custom_target(output: 'guest.specs', command: [files('toolchain/make-specs.sh'), runtime],
                capture: true, install: true, install_dir: guest_folder)
  guest_files += files('toolchain/as', 'toolchain/hooks.awk')
endif

foreach file : guest_files
  custom_target(input: file, output: '@PLAINNAME@', command: ['cp', '@INPUT@', '@OUTPUT@'],
                install: true, install_dir: guest_folder)
endforeach
