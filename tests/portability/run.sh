#!/usr/bin/env bash
# Builds and tests on other systems. Run it as `./dev portability [CASE...]`; docs/install.md
# describes the cases. This file makes each system, and inside.sh is what runs there.
set -euo pipefail
cd "$(dirname "$0")/../.."

work=$PWD/build-portability
all_cases=(debian-12 debian-13 debian-sid clang conda-forge aarch64)

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# Whatever the command mounts or starts is in namespaces of its own, and goes when it ends.
isolated() { as_root unshare --mount --pid --fork --kill-child --mount-proc "$@"; }

debian_mirror() {
  # shellcheck disable=SC2016 # The variable is apt's.
  apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p
}

# bootstrap ROOT SUITE
bootstrap() {
  local root=$1 suite=$2 mirror=${SHMLAB_MIRROR:-$(debian_mirror)}
  as_root rm -rf --one-file-system "$root" "$root.partial"
  # Given no mirror, as on a host that is not Debian, debootstrap uses its own.
  isolated debootstrap --variant=minbase "$suite" "$root.partial" ${mirror:+"$mirror"}
  as_root cp /etc/hosts "$root.partial/etc/"
  as_root mv "$root.partial" "$root"
}

# enter ROOT COMMAND...: runs it in /shmlab, a copy of the source as it is in the working tree.
enter() {
  local root=$1
  shift
  as_root mkdir -p "$root/shmlab"
  git ls-files -z --cached --others --exclude-standard |
    tar --null -T - --ignore-failed-read -c | as_root tar -C "$root/shmlab" -x
  # shellcheck disable=SC2016 # For the inner shell.
  isolated sh -ec '
    mount -t proc proc "$0/proc"
    mount --rbind /sys "$0/sys"
    mount --rbind /dev "$0/dev"
    chroot "$0" "$@"' "$root" \
    env -i -C /shmlab HOME=/root LANG=C.UTF-8 PATH=/usr/sbin:/usr/bin:/sbin:/bin \
    SHMLAB_JOBS="${SHMLAB_JOBS:-}" SHMLAB_FILTER="${SHMLAB_FILTER:-}" "$@"
}

on_fresh_debian() {
  bootstrap "$work/$1" "$2"
  enter "$work/$1" tests/portability/inside.sh two-commands
}

# Other compilers and their libraries go into a Debian 13 that is kept, and leave the host alone.
with_other_compiler() {
  [[ -d $work/compilers ]] || bootstrap "$work/compilers" trixie
  enter "$work/compilers" tests/portability/inside.sh "$1"
}

with_conda_forge() {
  local prefix=$work/conda-forge
  rm -rf "$prefix"
  micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge \
    gxx meson ninja pkg-config fmt libboost-devel nlohmann_json tomlplusplus xxhash \
    libuv libnuma libarchive zlib jemalloc
  micromamba run --prefix "$prefix" tests/portability/inside.sh conda-forge
}

run_case() {
  case $1 in
    debian-12) on_fresh_debian "$1" bookworm ;;
    debian-13) on_fresh_debian "$1" trixie ;;
    debian-sid) on_fresh_debian "$1" sid ;;
    clang | aarch64) with_other_compiler "$1" ;;
    conda-forge) with_conda_forge ;;
  esac
}

main() {
  local name failed=0
  (($# > 0)) || set -- "${all_cases[@]}"
  for name in "$@"; do
    [[ " ${all_cases[*]} " == *" $name "* ]] || {
      echo "There is no case '$name'. The cases are: ${all_cases[*]}" >&2
      exit 2
    }
  done
  mkdir -p "$work"
  for name in "$@"; do
    echo "$name: see $work/$name.log"
    # Not in a condition, where the shell would carry on after a failed step.
    set +e
    (
      set -e
      run_case "$name"
    ) &>"$work/$name.log"
    # shellcheck disable=SC2181
    if (($? != 0)); then
      tail -n 20 "$work/$name.log"
      echo "failed $name"
      failed=$((failed + 1))
    fi
    set -e
  done
  echo "$(($# - failed)) passed, $failed failed"
  ((failed == 0))
}

main "$@"
