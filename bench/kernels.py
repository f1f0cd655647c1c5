#!/usr/bin/env python3
"""Times generated gathers beside a plain pass over their buffers, through `mullion bench`."""

import argparse
import os
import pathlib
import statistics
import subprocess
import sys

from table import print_head, print_row

WORKLOADS = pathlib.Path(__file__).parent / "workloads"

Figures = dict[str, str]


def measure(
    spec: pathlib.Path, options: argparse.Namespace, cflags: str, threads: int, *more: str
) -> Figures:
    """One run, which first holds the kernel's output against a plain reference."""
    flags = cflags + (" -fopenmp" if threads > 1 else "")
    command = [options.mullion, "bench", str(spec), "--plain", "--cc", options.cc, *more]
    environment = {**os.environ, "OMP_NUM_THREADS": str(threads), "OMP_PROC_BIND": "true"}
    done = subprocess.run(
        [*command, f"--cflags={flags}"],
        env=environment,
        capture_output=True,
        text=True,
        check=False,
    )
    if done.returncode:
        sys.exit(f"{spec}: {done.stderr or done.stdout}")
    return dict(word.split("=", 1) for word in done.stdout.split() if "=" in word)


def print_table(name: str, options: argparse.Namespace) -> None:
    columns = ["ms", "pass ms", "ratio"]
    counts = ", then ".join(map(str, options.threads))
    print(f"\n{name}: {options.cc} {options.cflags}; threads: {counts}\n")
    print_head(["workload", "MB out", *columns * len(options.threads)])
    ratios: dict[int, list[float]] = {threads: [] for threads in options.threads}
    for spec in sorted((WORKLOADS / name).glob(f"{options.only}.yaml")):
        cells = []
        for threads, seen in ratios.items():
            figures = measure(spec, options, options.cflags, threads)
            seen.append(float(figures["pass_ratio"]))
            cells += [f"{float(figures[key]):.3g}" for key in ("kernel_ms", "pass_ms")]
            cells.append(f"{seen[-1]:.2f}")
        print_row([spec.stem, f"{int(figures['bytes']) / 1e6:.3g}", *cells])
    for label, summary in (("geometric mean", statistics.geometric_mean), ("worst", max)):
        cells = [c for seen in ratios.values() if seen for c in ("", "", f"{summary(seen):.2f}")]
        print_row([label, "", *cells])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mullion")
    parser.add_argument("sets", nargs="+", choices=sorted(p.name for p in WORKLOADS.iterdir()))
    parser.add_argument("--cc", default="cc")
    parser.add_argument("--cflags", default="-O2 -march=native")
    parser.add_argument("--threads", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--only", default="*", help="a pattern for the workloads' names")
    options = parser.parse_args()
    for name in options.sets:
        print_table(name, options)


if __name__ == "__main__":
    main()
