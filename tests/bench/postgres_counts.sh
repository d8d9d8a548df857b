#!/usr/bin/env bash
# Counts what one pgbench transaction does on a real PostgreSQL server, which it starts in a scratch
# folder and reaches by a Unix socket only. It needs Debian's postgresql and gdb packages.
#
#   postgres_counts.sh SCALE...   prints "SCALE SCRIPT BUFFER_ACCESSES SNAPSHOTS" for both scripts
set -euo pipefail

# shellcheck source=tests/bench/scratch_postgres.sh
source "$(dirname "$0")/scratch_postgres.sh"
require_programs gdb
make_server
start_server -c shared_buffers=256MB

accesses_so_far() {
  await_exit
  query "select sum(heap_blks_hit + heap_blks_read + coalesce(idx_blks_hit + idx_blks_read, 0))
         from pg_statio_user_tables"
}

accesses_each() {
  local transactions=5000 before
  before=$(accesses_so_far)
  pgbench -n -M prepared -b "$1" -t $transactions >/dev/null
  query "select round(($(accesses_so_far) - $before) / $transactions.0, 2)"
}

# The server keeps no count of snapshots, so a debugger counts the calls.
snapshots_each() {
  local transactions=100 driver backend=
  pgbench -n -M prepared -b "$1" -T 60 >/dev/null 2>&1 &
  driver=$!
  sleep 0.5
  while [[ -z $backend ]]; do backend=$(backends); done
  gdb -batch -p "$backend" -ex 'break ProcArrayEndTransaction' -ex continue \
    -ex 'break GetSnapshotData' -ex 'ignore 2 1000000' -ex "ignore 1 $((transactions - 1))" \
    -ex continue -ex 'info breakpoints 2' 2>/dev/null |
    awk -v each=$transactions '/already hit/ { print $4 / each }'
  kill $driver
  await_exit
}

for scale in "$@"; do
  pgbench -i -q -s "$scale" 2>/dev/null
  echo "$scale select-only $(accesses_each select-only) $(snapshots_each select-only)"
  # pgbench fills its pages, so the first update in each must move the row and index it again.
  # Two updates a page bring the table to the state of a run that has gone on for a while.
  pgbench -n -M prepared -b tpcb-like -t $((scale * 3300)) >/dev/null
  echo "$scale tpcb-like $(accesses_each tpcb-like) $(snapshots_each tpcb-like)"
done
