#!/usr/bin/env bash
# The part of a portability case that runs on the system which run.sh has made for it.
set -euxo pipefail
cd "$(dirname "$0")/../.."
export DEBIAN_FRONTEND=noninteractive

apt_install() { apt-get install -y -qq --no-install-recommends "$@"; }

# compile FOLDER [TARGET...]
compile() { ninja -C "$1" -j "${SHMLAB_JOBS:-$(nproc)}" "${@:2}"; }

# Every workload, and the settings whose draws go through libm. What precedes the points is about the host.
predictions_of() {
  local arguments
  while read -ra arguments; do
    "$1/shmlab" compare "${arguments[@]}" --machine xeon-4s32c --seed 7 --format json |
      sed -n '/^  "points":/,$p' | grep .
  done <<'END'
lock --lwlock spinlock,cas,atomic,distributed --clients 8,80 --duration 1ms
spin --spinlock all --clients 16 --duration 1ms
counter --counter all --clients 4 --stalls 1000 --duration 2ms
snapshot --postgres 9.4,14 --writes 20 --clients 8 --duration 2ms
gather --clients 2,4 --duration 2ms
buffers --buffers 64 --pages 256 --skew 0.9,1 --writes 30 --clients 8 --duration 2ms
pgbench --postgres 9.4,14 --script tpcb-like --clients 8 --duration 10ms
hints --clients 2,4 --ops 2000
notify --clients 2,8 --commit-time 10us --duration 2ms
END
}

predicts_as_gcc_on_x86() {
  predictions_of build >expected.txt
  predictions_of "$1" >predicted.txt
  diff expected.txt predicted.txt
}

two_commands() {
  ./dev demo
  ./dev test ${SHMLAB_FILTER:+"$SHMLAB_FILTER"}
  ./dev package
  apt_install ./build/shmlab_*.deb
  cd /
  shmlab compare lwlock-cas --repeat 1 --output /tmp/report.html
  grep -q '<canvas' /tmp/report.html
}

with_clang() {
  ./dev build
  apt_install clang
  [[ -f build-clang/build.ninja ]] || CXX=clang++ meson setup build-clang
  compile build-clang
  build-clang/shmlab run lock --repeat 1
  predicts_as_gcc_on_x86 build-clang
}

with_conda_forge() {
  local folder=$CONDA_PREFIX/build
  BOOST_ROOT=$CONDA_PREFIX CXX=g++ LDFLAGS=-Wl,-rpath,$CONDA_PREFIX/lib meson setup "$folder"
  compile "$folder"
  "$folder/shmlab" run lock --repeat 1
  "$folder/shmlab" run lock --machine xeon-4s32c
  "$folder/shmlab" check lock --schedules 100
}

for_aarch64() {
  local program
  ./dev build
  dpkg --add-architecture arm64
  apt-get update -qq
  # Some of these displace their x86-64 twins, until the next `./dev build`.
  apt_install g++-aarch64-linux-gnu qemu-user \
    {pkgconf,libcatch2-dev,libuv1-dev,libjemalloc-dev,libnuma-dev,libtomlplusplus-dev}:arm64 \
    {libfmt-dev,libxxhash-dev,libarchive-dev,libboost-context-dev,zlib1g-dev}:arm64
  [[ -f build-aarch64/build.ninja ]] ||
    meson setup build-aarch64 --cross-file tests/portability/aarch64.ini -Dtests=true
  compile build-aarch64 all unit-tests sim-tests
  qemu-aarch64 build-aarch64/unit-tests
  qemu-aarch64 build-aarch64/sim-tests

  # shmlab starts the simulator beside it. Scripts in their places spare the host a binfmt entry.
  mkdir -p emulated
  cp -a build-aarch64/data emulated/
  cp build-aarch64/shmlab emulated/shmlab.aarch64
  cp build-aarch64/shmlab-sim emulated/shmlab-sim.aarch64
  for program in shmlab shmlab-sim; do
    # shellcheck disable=SC2016 # For the script.
    printf '#!/bin/sh\nexec qemu-aarch64 "$0.aarch64" "$@"\n' >emulated/$program
    chmod +x emulated/$program
  done
  predicts_as_gcc_on_x86 emulated
}

case $1 in
  two-commands) two_commands ;;
  clang) with_clang ;;
  conda-forge) with_conda_forge ;;
  aarch64) for_aarch64 ;;
esac
