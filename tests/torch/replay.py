#!/usr/bin/env python3
"""Holds Mullion against cases that were recorded from PyTorch and NumPy. Needs neither."""

import json
import sys

import cases


def main(mullion, *paths):
    recorded = []
    for path in paths:
        with open(path, encoding="utf-8") as file:
            recorded += map(json.loads, file)
    layouts = cases.analyse(mullion, [chain for chain, _ in recorded])
    wrong = 0
    for (chain, record), layout in zip(recorded, layouts):
        complaint = cases.mismatch(chain, layout, record)
        if complaint:
            wrong += 1
            print(f"# {complaint}\n{cases.spec_text(chain)}")
    right = min(len(layouts), len(recorded)) - wrong
    print(f"{right} of {len(recorded)} cases recorded from PyTorch and NumPy agree")
    return int(right < len(recorded))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
