#!/usr/bin/env bash
# package.sh BUILD: makes a Debian package of a finished build. Run it as `./dev package`.
set -euo pipefail
umask 022

build=$(realpath "$1")
version=$("$build/shmlab" --version | cut -d ' ' -f 2)
architecture=$(dpkg --print-architecture)
package=$build/shmlab_${version}_$architecture.deb
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# The programs find their files from their own place, so the build's prefix can simply become /usr.
meson install -C "$build" --no-rebuild --quiet --strip --destdir "$work/staged"
cd "$work"
mkdir -p debian/shmlab/DEBIAN
mv "$(dirname "$(find staged -type d -name libexec -print | tail -n 1)")" debian/shmlab/usr
usr=debian/shmlab/usr
mv $usr/share/zsh/site-functions $usr/share/zsh/vendor-completions
gzip -9n $usr/share/man/man1/*

# These are compiled in, so their notices travel with the programs.
built_in=(nlohmann-json3-dev libfmt-dev)
[[ ! -d /usr/share/doc/libjs-chart.js ]] || built_in+=(libjs-chart.js)
mv $usr/share/doc/shmlab/LICENSE $usr/share/doc/shmlab/copyright
for library in "${built_in[@]}"; do
  printf '\n\nshmlab contains code from %s:\n\n' "$library"
  cat "/usr/share/doc/$library/copyright"
done >>$usr/share/doc/shmlab/copyright

echo 'Source: shmlab' >debian/control
depends=$(dpkg-shlibdeps -O $usr/bin/* $usr/libexec/shmlab/shmlab-sim)
cat >debian/shmlab/DEBIAN/control <<END
Package: shmlab
Version: $version
Architecture: $architecture
Maintainer: ${DEBFULLNAME:-The shmlab maintainers} <${DEBEMAIL:-root@localhost}>
Installed-Size: $(du -sk $usr | cut -f 1)
Depends: ${depends#shlibs:Depends=}
Recommends: gnuplot-nox | gnuplot, gcc, libc6-dev, make, bison, flex, perl, git, patch, bzip2
Section: devel
Priority: optional
Description: laboratory for shared-memory contention
 shmlab measures PostgreSQL-style locks, buffer pools and queues with real
 processes, predicts how they scale on larger machines, and checks them for
 races and missing barriers.
END
(cd debian/shmlab && find usr -type f -exec md5sum {} + >DEBIAN/md5sums)
dpkg-deb --root-owner-group --build debian/shmlab "$package" >/dev/null
echo "$package"
