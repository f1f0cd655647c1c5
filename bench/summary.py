#!/usr/bin/env python3
"""Prints the table of docs/performance.md: the gathers beside a plain pass and the peers."""

import argparse
import pathlib
import statistics

import kernels
from peers import compare
from table import print_head, print_row

LISTED = ["main", "hard"]  # each workload has a row, with the peers' times
SUMMARISED = ["second", "held_out", "cached", "values"]
NO_FLAGS = "-O2"


def pass_ratios(spec: pathlib.Path, options: argparse.Namespace) -> list[float]:
    builds = [(options.cflags, threads) for threads in options.threads] + [(NO_FLAGS, 1)]
    return [float(kernels.measure(spec, options, *build)["pass_ratio"]) for build in builds]


def print_set(name: str, options: argparse.Namespace) -> None:
    rows, bests = [], []
    for spec in sorted((kernels.WORKLOADS / name).glob("*.yaml")):
        rows.append(pass_ratios(spec, options))
        if name in LISTED:
            peers = compare.measure(spec, options)
            bests.append(min(peers.values()))
            cells = [f"{peers[peer]:.1f}" if peer in peers else "" for peer in compare.PEERS]
            ratios = [f"{ratio:.2f}" for ratio in rows[-1]]
            print_row([f"`{spec.stem}`", *ratios, *cells, f"{bests[-1]:.1f}"])
    means = [
        f"{statistics.geometric_mean(column):.2f} ({max(column):.1f})" for column in zip(*rows)
    ]
    best = f"{statistics.geometric_mean(bests):.1f} ({min(bests):.1f})" if bests else ""
    print_row([f"**`{name}`: mean (worst)**", *means, *[""] * len(compare.PEERS), best])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mullion")
    parser.add_argument("sets", nargs="*", default=LISTED + SUMMARISED)
    parser.add_argument("--cc", default="cc")
    parser.add_argument("--cflags", default="-O2 -march=native")
    parser.add_argument("--threads", type=int, nargs="+", default=[1, 2])
    options = parser.parse_args()
    print(f"{options.cc} {options.cflags}; {compare.prepare()}\n")
    threads = [f"{count} thread{'s' * (count > 1)}" for count in options.threads]
    print_head(["Workload", *threads, f"Plain `{NO_FLAGS}`", *compare.PEERS, "Best peer"])
    for name in options.sets:
        print_set(name, options)


if __name__ == "__main__":
    main()
