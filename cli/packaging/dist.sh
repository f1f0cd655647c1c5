#!/bin/sh
# Makes the source tarball: dist.sh VERSION TARBALL, from the top of the tree.
set -eu
version=$1
tarball=$2

if [ -e .git ]; then
    git -c core.quotePath=false ls-files >"$tarball.list"
    stamp=$(git log -1 --format=%ct)
else
    find . -path ./build -prune -o -name __pycache__ -prune -o -type f -print |
        sed 's|^\./||' | LC_ALL=C sort >"$tarball.list"
    stamp=$(date -r Makefile +%s)
fi

# Fixed owners and times make the same tree give the same bytes.
tar --create --file "${tarball%.gz}" --files-from "$tarball.list" \
    --transform "s|^|mullion-$version/|S" --owner 0 --group 0 --numeric-owner --mode u+w,go-w,a+rX \
    --mtime "@${SOURCE_DATE_EPOCH:-$stamp}"
gzip -9nf "${tarball%.gz}"
rm "$tarball.list"
echo "$tarball"
