#!/usr/bin/env bash
# Runs each libFuzzer target for the given seconds. Run it as `./dev fuzz`. The corpus grows from
# run to run in build-fuzz/, where an input that fails is saved too.
set -euo pipefail
cd "$(dirname "$0")/../.."

seconds=${1:-600}
folder=build-fuzz
[[ -f $folder/build.ninja ]] ||
  CXX=clang++-16 meson setup "$folder" -Dfuzz=true -Doptimization=1 \
    -Db_sanitize=address,undefined -Db_lundef=false \
    -Dcpp_args='-fsanitize=fuzzer-no-link -fno-sanitize-recover=all' >&2

for source in tests/fuzz/*_fuzz.cpp; do
  name=$(basename "$source" _fuzz.cpp)
  ninja -C "$folder" -j "$(nproc)" "tests/fuzz/$name-fuzz" >&2
  mkdir -p "$folder/corpus/$name"
  "$folder/tests/fuzz/$name-fuzz" -max_total_time="$seconds" -timeout=10 -verbosity=0 \
    -print_final_stats=1 -dict=tests/fuzz/words.dict -artifact_prefix="$folder/$name-" \
    "$folder/corpus/$name"
done
echo "Fuzzing found nothing."
