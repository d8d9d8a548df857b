#!/usr/bin/env bash
# postgres-source.sh FOLDER RELEASE: unpacks that release of PostgreSQL from Debian's source package
# into FOLDER, unless it is there, and prints where. It changes nothing of apt's own.
set -euo pipefail

declare -A suites=([13]=bullseye [15]=bookworm [17]=trixie [18]=sid)
tree=$1/postgresql-$2
if [[ ! -d $tree ]]; then
  # shellcheck disable=SC2016 # The variable is apt's.
  mirror=${SHMLAB_MIRROR:-$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)}
  [[ -n $mirror ]] || {
    echo "Set SHMLAB_MIRROR to a mirror of Debian, or put the source in $tree." >&2
    exit 1
  }
  work=$tree.partial
  rm -rf "$work"
  mkdir -p "$work/lists/partial" "$work/cache" "$work/tree"
  cd "$work"
  echo "deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror ${suites[$2]} main" \
    >sources.list
  options=(-qq -o "Dir::Etc::SourceList=$work/sources.list" -o Dir::Etc::SourceParts=-
    -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work/cache")
  apt-get "${options[@]}" update >&2
  apt-get "${options[@]}" source --download-only "postgresql-$2" >&2
  tar --extract --strip-components=1 --directory tree --file ./*.orig.tar.*
  mv tree "$tree"
  rm -rf "$work"
fi
echo "$tree"
