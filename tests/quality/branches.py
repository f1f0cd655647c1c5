"""Adds up gcov's branch counts for the product's folders, and fails under the floor."""

import argparse
import collections
import json
import pathlib
import subprocess
import sys

FOLDERS = ("analyzer", "codegen", "cli")
Taken = dict[tuple[int, int], bool]  # by line, and number on that line


def branches_by_file(objects: pathlib.Path) -> dict[str, Taken]:
    """Maps each source to whether each of its branches was taken."""
    notes = [str(note) for folder in FOLDERS for note in (objects / folder).rglob("*.gcno")]
    report = subprocess.run(
        ["gcov", "--json-format", "--stdout", "--branch-probabilities", *notes],
        capture_output=True,
        check=True,
        text=True,
    )
    taken: dict[str, Taken] = collections.defaultdict(dict)
    for line in report.stdout.splitlines():
        for file in json.loads(line)["files"]:
            seen = taken[file["file"].removeprefix("./")]
            for row in file["lines"]:
                for number, branch in enumerate(row["branches"]):
                    place = (row["line_number"], number)
                    seen[place] = seen.get(place, False) or branch["count"] > 0
    return taken


def share(branches: list[bool]) -> float:
    return 100 * sum(branches) / max(len(branches), 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("objects", type=pathlib.Path)
    parser.add_argument("--floor", type=float, default=90)
    options = parser.parse_args()
    taken = branches_by_file(options.objects)
    missed = {name: [line for (line, _), hit in taken[name].items() if not hit] for name in taken}
    listing = options.objects.parent / "missed.txt"
    listing.write_text(
        "".join(
            f"{name}: {len(lines)} of {len(taken[name])} on lines {sorted(set(lines))}\n"
            for name, lines in sorted(missed.items())
            if lines
        )
    )
    passed = True
    for folder in FOLDERS:
        branches = [
            hit for name in taken if name.startswith(folder) for hit in taken[name].values()
        ]
        print(f"{folder:9} {share(branches):5.1f}% of {len(branches)} branches")
        passed = passed and share(branches) >= options.floor
    print(f"Those never taken are listed in {listing}.")
    if not passed:
        sys.exit(f"The tests must take {options.floor:g}% of the branches in each folder.")


if __name__ == "__main__":
    main()
