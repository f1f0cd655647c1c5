#!/usr/bin/env python3
"""Runs seeded random chains through Mullion and through real PyTorch or NumPy, and compares."""

import argparse
import collections
import json
import sys

import cases
import chains
import kernels

BATCH = 500


def parse_options():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mullion")
    parser.add_argument("--chains", type=int, default=5000)
    parser.add_argument("--seed", type=int, default=0, help="that of the first chain")
    parser.add_argument("--large", action="store_true", help="100 times the elements")
    parser.add_argument("--typed", action="store_true", help="only chains with value steps")
    parser.add_argument("--kernel-every", type=int, default=100, metavar="N", help="0: none")
    parser.add_argument("--show", type=int, default=5, metavar="N", help="mismatches to shrink")
    parser.add_argument("--keep", metavar="FILE", help="add the shrunk mismatches to this file")
    parser.add_argument("--record", metavar="FILE", help="only write the cases, for replay.py")
    return parser.parse_args()


def case_line(chain, record):
    return json.dumps([chain, record], separators=(",", ":")) + "\n"


def judge(mullion, chain, record, with_kernel, layout=None):
    complaint = cases.mismatch(chain, layout or cases.analyse(mullion, [chain])[0], record)
    if not complaint and with_kernel and kernels.is_comparable(chain, record):
        return kernels.mismatch(mullion, chain, record)
    return complaint


def show(options, seed, chain, record, with_kernel):
    def complaint(chain, record):
        return judge(options.mullion, chain, record, with_kernel)

    chain, record = chains.shrink(chain, record, complaint)
    print(f"# seed {seed}: {complaint(chain, record)}\n{cases.spec_text(chain)}", flush=True)
    if options.keep:
        with open(options.keep, "a", encoding="utf-8") as file:
            file.write(case_line(chain, record))


def run_batch(options, seeds, counts):
    made = [chains.random_chain(seed, options.large, options.typed) for seed in seeds]
    layouts = cases.analyse(options.mullion, [chain for chain, _ in made])
    for seed, (chain, record), layout in zip(seeds, made, layouts, strict=True):
        with_kernel = options.kernel_every and seed % options.kernel_every == 0
        with_kernel = bool(with_kernel and kernels.is_comparable(chain, record))
        counts.update(
            {
                "chains": 1,
                "steps": len(record["steps"]) - 1,
                "in NumPy": cases.is_numpy(chain),
                "with free sizes": "params" in chain,
                "that raise": bool(record["raises"]),
                "with same_as": "same_as" in chain,
                "with coverage": "coverage" in record,
                "kernels": with_kernel,
            }
        )
        if judge(options.mullion, chain, record, with_kernel, layout):
            counts["mismatches"] += 1
            if counts["mismatches"] <= options.show:
                show(options, seed, chain, record, with_kernel)
        elif cases.is_undecided(layout, record):
            counts["undecided"] += 1


def main():
    options = parse_options()
    seeds = range(options.seed, options.seed + options.chains)
    if options.record:
        with open(options.record, "w", encoding="utf-8") as file:
            file.writelines(
                case_line(*chains.random_chain(seed, options.large, options.typed))
                for seed in seeds
            )
        return 0
    counts = collections.Counter()
    for start in range(0, len(seeds), BATCH):
        run_batch(options, seeds[start : start + BATCH], counts)
    counts.update(undecided=0, mismatches=0)
    print(", ".join(f"{int(count)} {what}" for what, count in counts.items()))
    return int(counts["mismatches"] > 0)


if __name__ == "__main__":
    sys.exit(main())
