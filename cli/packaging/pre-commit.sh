#!/bin/sh
# The pre-commit hook: builds Mullion in the hook's own clone on first use, then runs it.
set -eu
root=$(cd "$(dirname "$0")/../.." && pwd)

if [ ! -x "$root/build/mullion" ] && ! log=$(make -s -j4 -C "$root" BUILD=build CFLAGS=-O2 2>&1); then
    printf '%s\n' "$log" >&2
    echo "Mullion could not be built. To install what it needs, run: make -C $root deps" >&2
    exit 2
fi
exec "$root/build/mullion" "$@"
