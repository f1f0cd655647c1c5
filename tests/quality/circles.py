"""Fails if files of the library call each other in a circle that is not listed here.

It reads the objects with `nm`, so a table that names a function counts as calling it.
"""

import collections
import fnmatch
import pathlib
import subprocess
import sys

# What is recursive by nature, and the files that may be part of it.
RECURSIONS = {
    "Python's evaluator: any operation may call a method, whose body has operations": [
        "analyzer/interpreter/syntax/*",
        "analyzer/interpreter/objects/*",
        "analyzer/interpreter/library/*",
        "analyzer/interpreter/tensors/*",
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


def calls_among(folder, objects):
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
    calls = collections.defaultdict(dict)
    for file, name in uses:
        if name in homes:
            calls[file].setdefault(homes[name], name)
    return calls


def reached_from(calls, file):
    reached, waiting = set(), [file]
    while waiting:
        new = calls.get(waiting.pop(), {}).keys() - reached
        reached |= new
        waiting += new
    return reached


def circles_in(calls):
    reach = {file: reached_from(calls, file) for file in calls}
    circles = {
        frozenset(other for other in reach[file] if file in reach.get(other, ())) for file in calls
    }
    return sorted(sorted(circle) for circle in circles if circle)


def is_listed(circle):
    return any(
        all(any(fnmatch.fnmatch(file, pattern) for pattern in patterns) for file in circle)
        for patterns in RECURSIONS.values()
    )


def main():
    folder, *objects = sys.argv[1:]
    calls = calls_among(folder, objects)
    unlisted = [circle for circle in circles_in(calls) if not is_listed(circle)]
    for circle in unlisted:
        print("these files call each other in a circle:")
        for file in circle:
            names = [
                f"{name} ({other}.c)" for other, name in calls[file].items() if other in circle
            ]
            print(f"  {file}.c uses {', '.join(names)}")
    sys.exit(bool(unlisted))


if __name__ == "__main__":
    main()
