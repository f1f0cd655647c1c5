"""Fails if files of the library call each other in a circle that is not listed here.

It reads the objects with `nm`, so a table that names a function counts as calling it.
"""

from __future__ import annotations

import collections
import fnmatch
import pathlib
import subprocess
import sys

Calls = dict[str, dict[str, str]]

# What is recursive by nature, and the files that may be part of it.
RECURSIONS = {
    "Python's evaluator: any operation may call a method, whose body has operations": [
        "analyzer/interpreter/syntax/*",
        "analyzer/interpreter/objects/*",
        "analyzer/interpreter/library/*",
        "analyzer/interpreter/tensors/*",
        "analyzer/interpreter/loops/ahead",
        "analyzer/interpreter/loops/course",
        "analyzer/interpreter/loops/series",
        "analyzer/interpreter/loops/summary",
        "analyzer/interpreter/loops/turn",
    ],
    "an f-string is an expression that holds expressions": [
        "analyzer/python/expression",
        "analyzer/python/literal",
    ],
    "a normal form is built from others, and a sum's bounds need its remainders": [
        "analyzer/sym/arithmetic",
        "analyzer/sym/bounds",
        "analyzer/sym/condition",
        "analyzer/sym/division",
        "analyzer/sym/factor",
        "analyzer/sym/pool",
    ],
    "a piece may be a sum, whose terms may have pieces": [
        "analyzer/index/pieces",
        "analyzer/index/terms",
    ],
    "a tensor is read from a storage, into which tensors were written": [
        "analyzer/elements/build",
        "analyzer/elements/storage",
    ],
    "the terms of a sum have outcomes, and may be sums": [
        "analyzer/elements/outcomes",
        "analyzer/elements/sums",
    ],
}


def calls_among(folder: str, objects: list[str]) -> Calls:
    """For each file, the others that it names, each with one of the names."""
    listing = subprocess.run(
        ["nm", "-A", "-g", "-P", *objects], capture_output=True, text=True, check=True
    )
    homes, uses = {}, []
    for line in listing.stdout.splitlines():
        path, name, kind = line.split()[:3]
        file = str(pathlib.Path(path).relative_to(folder).with_suffix(""))
        if kind == "U":
            uses.append((file, name))
        else:
            homes[name] = file
    calls: Calls = collections.defaultdict(dict)
    for file, name in uses:
        if name in homes:
            calls[file].setdefault(homes[name], name)
    return calls


def reached_from(calls: Calls, file: str) -> set[str]:
    reached: set[str] = set()
    waiting = [file]
    while waiting:
        new = calls.get(waiting.pop(), {}).keys() - reached
        reached |= new
        waiting += new
    return reached


def circles_in(calls: Calls) -> list[list[str]]:
    reach = {file: reached_from(calls, file) for file in calls}
    circles = {
        frozenset(other for other in reach[file] if file in reach.get(other, ())) for file in calls
    }
    return sorted(sorted(circle) for circle in circles if circle)


def outside(circle: list[str], patterns: list[str]) -> list[str]:
    return [file for file in circle if not any(fnmatch.fnmatch(file, each) for each in patterns)]


def main() -> None:
    folder, *objects = sys.argv[1:]
    calls = calls_among(folder, objects)
    failed = False
    for circle in circles_in(calls):
        for file in min((outside(circle, listed) for listed in RECURSIONS.values()), key=len):
            uses = [f"{name} ({other}.c)" for other, name in calls[file].items() if other in circle]
            print(f"{file}.c is in a circle of {len(circle)} files: it uses {', '.join(uses)}")
            failed = True
    sys.exit(failed)


if __name__ == "__main__":
    main()
