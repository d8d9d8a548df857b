# shellcheck shell=bash
# For scripts that need a real PostgreSQL server. It runs in a scratch folder, which becomes the
# current one, and is reached by a Unix socket only.

for folder in /usr/lib/postgresql/*/bin; do PATH=$folder:$PATH; done

require_programs() {
  hash initdb pgbench "$@" && return
  echo "This needs the Debian packages postgresql and $*." >&2
  exit 2
}

make_server() {
  local installed
  scratch=$(mktemp -d)
  cd "$scratch" || exit
  export PGHOST=$scratch PGUSER=lab PGDATABASE=postgres
  as_owner=()
  if ((EUID == 0)); then # The server refuses to run as root.
    chown nobody .
    as_owner=(runuser -u nobody --)
  fi
  trap 'stop_server immediate 2>/dev/null; rm -rf "$scratch"' EXIT
  "${as_owner[@]}" initdb -D data -U lab --auth trust --no-sync >/dev/null
  # A probe fires in every server that runs the same file, so this one has a copy of its own.
  installed=$(realpath "$(command -v postgres)")
  server_program=$scratch/postgres
  cp "$installed" "$server_program"
}

start_server() {
  "${as_owner[@]}" pg_ctl -D data -p "$server_program" -l log -w start -o "-c listen_addresses= \
    -k $scratch -c autovacuum=off -c fsync=off -c synchronous_commit=off $*" >/dev/null
}
stop_server() { "${as_owner[@]}" pg_ctl -D data -m "$1" stop >/dev/null; }

query() { psql -XAtc "$1"; }
backends() { query "select pid from pg_stat_activity where application_name = 'pgbench'"; }
# A backend reports its statistics as it exits.
await_exit() { while [[ -n $(backends) ]]; do sleep 0.05; done; }
