"""Plants one small fault at a time in a copy of the tree, and fails if the tests miss one."""

import argparse
import contextlib
import os
import pathlib
import shutil
import signal
import subprocess
import sys

from faults import GROUPS

ROOT = pathlib.Path(__file__).resolve().parents[2]
HANG_SECONDS = 900


def passes(tree: pathlib.Path, target: str) -> bool:
    """`CC='ccache gcc'` saves compiling again what a fault leaves alone."""
    command = ["make", "CFLAGS=-O1 -g1", f"PYTHON={sys.executable}", *target.split()]
    ignored = ("MAKEFLAGS", "MAKELEVEL", "ONLY", "BUILD")
    environment = {key: value for key, value in os.environ.items() if key not in ignored}
    quiet = subprocess.DEVNULL
    with subprocess.Popen(
        command, cwd=tree, env=environment, stdout=quiet, stderr=quiet, start_new_session=True
    ) as make:
        try:
            with contextlib.suppress(subprocess.TimeoutExpired):
                return make.wait(HANG_SECONDS) == 0
            return False
        finally:
            if make.poll() is None:
                os.killpg(make.pid, signal.SIGKILL)


def first_to_fail(tree: pathlib.Path, targets: list[str]) -> str:
    return next((target for target in targets if not passes(tree, target)), "")


def place_of(tree: pathlib.Path, name: str, right: str) -> pathlib.Path:
    paths = [path for top in ("analyzer", "codegen") if (path := tree / top / name).exists()]
    count = sum(path.read_text().count(right) for path in paths)
    if count != 1:
        sys.exit(f"{name} has `{right}` {count} times: move this fault in tests/quality/faults.py")
    return paths[0]


def catcher_of(tree: pathlib.Path, targets: list[str], name: str, right: str, wrong: str) -> str:
    path = place_of(tree, name, right)
    original = path.read_text()
    path.write_text(original.replace(right, wrong))
    try:
        if not passes(tree, "all"):
            sys.exit(f"{name} does not compile with `{wrong}`")
        return first_to_fail(tree, targets)
    finally:
        path.write_text(original)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "tree",
        type=pathlib.Path,
        nargs="?",
        help="where to put the copy; without it, only checks that each fault can still be planted",
    )
    parser.add_argument("groups", nargs="*", help=", ".join(GROUPS))
    options = parser.parse_args()
    for _, faults in GROUPS.values():
        for name, right, _wrong in faults:
            place_of(ROOT, name, right)
    if not options.tree:
        return
    shutil.rmtree(options.tree, ignore_errors=True)
    shutil.copytree(ROOT, options.tree, ignore=shutil.ignore_patterns("build", ".git"))
    groups = [GROUPS[group] for group in options.groups or GROUPS]
    every_target = list(dict.fromkeys(target for targets, _ in groups for target in targets))
    if failed := first_to_fail(options.tree, every_target):
        sys.exit(f"`make {failed}` fails with no fault planted")
    results = []
    for targets, faults in groups:
        for name, right, wrong in faults:
            catcher = catcher_of(options.tree, targets, name, right, wrong)
            results.append(bool(catcher))
            verdict = f"caught by {catcher}" if catcher else "MISSED"
            print(f"{name}: {right!r} -> {wrong!r}: {verdict}", flush=True)
    print(f"{sum(results)} caught, {results.count(False)} missed")
    sys.exit(0 if all(results) else 1)


if __name__ == "__main__":
    main()
