#!/bin/sh
# Packs what `make deb` has installed into BUILD/deb: deb.sh VERSION MAINTAINER BUILD.
set -eu
umask 022
version=$1
maintainer=$2
build=$3
root=$build/deb/debian/mullion
architecture=$(dpkg --print-architecture)

strip --remove-section=.comment "$root/usr/bin/mullion"
gzip -9n "$root/usr/share/man/man1/mullion.1"
mv "$root/usr/share/zsh/site-functions" "$root/usr/share/zsh/vendor-completions"
mkdir -p "$root/usr/share/doc/mullion" "$root/DEBIAN"
install -m 644 LICENSE "$root/usr/share/doc/mullion/copyright"

# dpkg-shlibdeps wants a source package's control file, though it reads nothing from it.
: >"$build/deb/debian/control"
depends=$(cd "$build/deb" && dpkg-shlibdeps -O debian/mullion/usr/bin/mullion)

cat >"$root/DEBIAN/control" <<END
Package: mullion
Version: $version
Architecture: $architecture
Maintainer: $maintainer
Installed-Size: $(du -ks "$root/usr" | cut -f 1)
Depends: ${depends#shlibs:Depends=}
Suggests: gcc | c-compiler, libcmocka-dev
Section: devel
Priority: optional
Description: checker and C code generator for tensor window layouts
 Mullion reads chains of unfold, permute and reshape, from YAML or Python. It
 reports what can go wrong at any allowed size, and generates a C kernel with
 its tests.
END
(cd "$root" && find usr -type f -exec md5sum {} + | LC_ALL=C sort -k 2 >DEBIAN/md5sums)

package=$build/mullion_${version}_$architecture.deb
dpkg-deb --root-owner-group --build "$root" "$package" >/dev/null
echo "$package"
