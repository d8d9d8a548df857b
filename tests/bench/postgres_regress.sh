#!/usr/bin/env bash
# postgres_regress.sh ENTRY: runs PostgreSQL's own regression tests on a copy of a modelled build,
# off the model. ENTRY is the build's folder in shmlab's cache.
set -euo pipefail

entry=$(realpath "$1")
workshop=$(dirname "$(dirname "$entry")")/workshop
copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT
cp -a "$entry/tree" "$entry/toolchain" "$copy"
cd "$copy/tree"

# The build knows where it was made.
sed -i "s|$workshop|$copy|g" src/Makefile.global
find . -type l -lname "$workshop/*" | while read -r link; do
  target=$(readlink "$link")
  ln -sfn "$copy${target#"$workshop"}" "$link"
done

as_user=()
if ((EUID == 0)); then
  chown -R nobody "$copy"
  as_user=(runuser -u nobody --)
fi
"${as_user[@]}" env "LD_LIBRARY_PATH=$copy/toolchain" "HOME=$copy" \
  make --silent -j "$(nproc)" -C src/test/regress check
