#!/usr/bin/env bash
# Captures a real PostgreSQL server's page requests as docs/sizing.md says, and counts its misses on
# the same work at that shared_buffers and at twice as much. The server runs in a scratch folder, on
# a Unix socket only. It needs root, and Debian's postgresql and bpftrace packages.
#
#   postgres_sizing.sh TRACE BUFFERS TRANSACTIONS   prints "BUFFERS REQUESTS MISSES" for both sizes
set -euo pipefail

trace=$(realpath "$1") buffers=$2 transactions=$3
# shellcheck source=tests/bench/scratch_postgres.sh
source "$(dirname "$0")/scratch_postgres.sh"
require_programs bpftrace
make_server
start_server -c shared_buffers=128MB
pgbench -i -q -s 10 2>/dev/null
cat >skewed.sql <<'END'
\set aid permute(random_exponential(1, 1000000, 10) / 1000, 1001) * 1000 + random(1, 1000)
SELECT abalance FROM pgbench_accounts WHERE aid = :aid;
END

counts() { query "select sum(blks_hit + blks_read), sum(blks_read) from pg_stat_database"; }

# measure BUFFERS SEED [capture]
measure() {
  local before after tracer
  stop_server fast
  start_server -c shared_buffers="$1"
  IFS='|' read -ra before < <(counts)
  if (($# > 2)); then
    BPFTRACE_PERF_RB_PAGES=4096 bpftrace -e "usdt:$server_program:postgresql:buffer__read__start
      /(int32)arg5 == -1/ { printf(\"%u/%u/%u/%u/%u\n\", arg2, arg3, arg4, arg0, arg1); }" >"$trace" &
    tracer=$!
    until [[ $(wc -l <"$trace") -gt 1 ]]; do
      kill -0 "$tracer"
      query "select count(*) from pgbench_branches" >/dev/null
      sleep 0.2
    done
  fi
  pgbench -n -M prepared -f skewed.sql -c 2 -t $((transactions / 2)) --random-seed "$2" >/dev/null
  await_exit
  if (($# > 2)); then
    sleep 1
    kill -INT "$tracer"
    wait "$tracer"
  fi
  IFS='|' read -ra after < <(counts)
  echo "$1 $((after[0] - before[0])) $((after[1] - before[1]))"
}

measure "$buffers" 1 capture
measure $((2 * buffers)) 2
