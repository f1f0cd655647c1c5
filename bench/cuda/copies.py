#!/usr/bin/env python3
"""Times generated CUDA gathers beside a copy on the device, through `mullion bench --cuda`."""

import argparse
import pathlib
import statistics
import subprocess
import sys

from table import print_head, print_row

WORKLOADS = pathlib.Path(__file__).parent.parent / "workloads"


def measure(mullion: str, spec: pathlib.Path) -> dict[str, str]:
    command = [mullion, "bench", str(spec), "--cuda", "--plain"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(f"{spec}: {done.stderr or done.stdout}")
    return dict(word.split("=", 1) for word in done.stdout.split() if "=" in word)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mullion")
    parser.add_argument("sets", nargs="+", choices=sorted(p.name for p in WORKLOADS.iterdir()))
    options = parser.parse_args()
    print_head(["workload", "MB out", "ms", "copy ms", "ratio"])
    ratios, device = [], ""
    for name in options.sets:
        for spec in sorted((WORKLOADS / name).glob("*.yaml")):
            figures = measure(options.mullion, spec)
            ratios.append(float(figures["ratio"]))
            device = figures["device"].replace("_", " ")
            times = [f"{float(figures[key]):.3g}" for key in ("kernel_ms", "memcpy_ms")]
            size = f"{int(figures['bytes']) / 1e6:.3g}"
            print_row([spec.stem, size, *times, f"{ratios[-1]:.2f}"])
    print_row(["geometric mean", "", "", "", f"{statistics.geometric_mean(ratios):.2f}"])
    print_row(["worst", "", "", "", f"{max(ratios):.2f}"])
    print(f"\nOn {device}.\n")


if __name__ == "__main__":
    main()
