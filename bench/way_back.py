#!/usr/bin/env python3
"""Times stitching and scatter_add on one thread, beside a plain pass, through `mullion bench`."""

import argparse
import statistics

from kernels import WORKLOADS, measure
from table import print_head, print_row


def print_table(work: str, name: str, options: argparse.Namespace, *flags: str) -> None:
    print(f"\n{work} of {name}: {options.cc} {options.cflags}\n")
    print_head(["workload", "ms", "pass ms", "ratio"])
    ratios = []
    for spec in sorted((WORKLOADS / name).glob("*.yaml")):
        figures = measure(spec, options, options.cflags, 1, *flags)
        if f"{work}_ratio" in figures:  # some element types have no scatter_add
            ratios.append(float(figures[f"{work}_ratio"]))
            times = [f"{float(figures[f'{work}_{key}']):.3g}" for key in ("ms", "pass_ms")]
            print_row([spec.stem, *times, f"{ratios[-1]:.2f}"])
    if ratios:
        print_row(["geometric mean", "", "", f"{statistics.geometric_mean(ratios):.2f}"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mullion")
    parser.add_argument("sets", nargs="*", help="folders of workloads, for scatter_add")
    parser.add_argument("--cc", default="cc")
    parser.add_argument("--cflags", default="-O2")
    options = parser.parse_args()
    print_table("stitch", "stitched", options)
    for name in options.sets:
        print_table("scatter_add", name, options, "--scatter")


if __name__ == "__main__":
    main()
