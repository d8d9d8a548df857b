#!/usr/bin/env bash
# Lints the given files, or the whole project. Run it as `./dev lint`.
set -euo pipefail
cd "$(dirname "$0")/.."

# A file passes clang-tidy again for as long as it, its headers and the checks stay the same.
tidy() {
  local file=$1 backend=shm/cpu/native.hpp cache=${SHMLAB_LINT_CACHE:-build/lint-cache} key flags
  [[ ! $file =~ ^daemon/(sim|model|checker|guest|server)/ && $file != tests/sim/* && $file != tests/*/sim/* ]] ||
    backend=shm/cpu/simulated.hpp
  flags=(-std=c++20 -I. -isystem build "-DSHMLAB_CPU_BACKEND=\"$backend\"" -DTOML_HEADER_ONLY=0
    '-DSHMLAB_VERSION="lint"')
  [[ $file != *.c ]] || flags=(-x c -std=gnu11 -I. -D_GNU_SOURCE)
  key=$({ cat .clang-tidy && g++ -E -P "${flags[@]}" "$file"; } | sha256sum | cut -d ' ' -f 1)
  [[ ! -e $cache/$key ]] || return 0
  clang-tidy-16 --quiet "$file" -- "${flags[@]}" 2> >(grep -v 'warnings\? generated' >&2)
  mkdir -p "$cache"
  touch "$cache/$key"
}

# Algorithms reach atomics, clocks and the kernel only through shm/cpu/, or the model and the checker
# would not see what they do.
keeps_to_cpu_interface() {
  local headers='atomic|chrono|ctime|time\.h|thread|mutex|shared_mutex|condition_variable|semaphore'
  headers+='|random|csignal|signal\.h|unistd\.h|pthread\.h|sched\.h|fcntl\.h|(sys|linux)/.*'
  local calls='std::(atomic|chrono|this_thread|memory_order)|__atomic_|__sync_|__builtin_ia32|\basm\b'
  calls+='|\bvolatile\b|\bthread_local\b|\b(syscall|clock_gettime|nanosleep|usleep|sched_yield) *\('
  calls+='|\b(backend|native|simulated)::'
  ! grep -rnE --include='*.[ch]pp' --exclude-dir=cpu --exclude=pthread_locks.hpp \
    -e "#include <($headers)>" -e "^([^/]|/[^/])*($calls)" -e '^ *# *if' \
    shm client/harness client/workloads
}

lint_report_script() (
  cd client/report/html
  [[ node_modules/.package-lock.json -nt package-lock.json ]] ||
    npm ci --silent --ignore-scripts --no-audit --no-fund || exit
  npm run --silent lint
)

if [[ ${1:-} == --tidy ]]; then
  tidy "$2"
  exit
fi

files=("$@")
((${#files[@]} > 0)) ||
  mapfile -t files < <(find dev .ci client config daemon shm tests -name node_modules -prune -o \
    -type f -print | sort)
matching() { printf '%s\n' "${files[@]}" | grep -E "$1" || true; }

status=0
keeps_to_cpu_interface || { echo "These lines go round the cpu interface." >&2 && status=1; }
matching '^(client|config|daemon|shm)/.*\.[ch](pp)?$' | sed '\|^config/precompiled/|d; \|/module/|d' |
  xargs -r tests/layers.sh docs/architecture.md || status=1
matching '\.[ch](pp)?$' | xargs -r clang-format-16 --dry-run --Werror || status=1
matching '\.sh$|\.bash$|^dev$|/toolchain/as$|^\.ci/run$' | xargs -r shellcheck || status=1
[[ -z $(matching '\.[jt]s$') ]] || lint_report_script || status=1
# The server's module needs PostgreSQL's headers, which the project does not have.
matching '\.c(pp)?$' | sed '\|/module/|d' | xargs -r -n 1 -P "$(nproc)" tests/lint.sh --tidy || status=1
((status != 0)) || echo "Lint found nothing."
exit "$status"
