"""Holds each layer against PyTorch, with random arguments and layouts, valid or not.

A case is one expression over a few tensors. Mullion must agree on whether it raises, and else on
the shape, the strides, the dtype and, for products, the bytes that are copied on the way.
"""

import argparse
import json
import os
import random
import sys
import warnings

import numpy as np
import torch
import torch.nn.functional as F
from layer_cases import FAMILIES, Draw
from layer_judge import compare, meaningful
from torch import nn
from torch.profiler import profile

# What PyTorch says when it only lacks a kernel for a dtype. Mullion takes every dtype there.
NO_KERNEL = ("not implemented for", "Unsupported dtype")


def tensors_of(draw):
    made = {}
    for name, (shape, strides, dtype) in draw.tensors.items():
        span = 1 + sum((size - 1) * stride for size, stride in zip(shape, strides, strict=True))
        storage = torch.zeros(max(span, 0), dtype=getattr(torch, dtype))
        made[name] = storage.as_strided(shape, strides)
    return made


def allocated_at_most(run):
    with profile(profile_memory=True) as profiler:
        run()
    changes = [e for e in profiler.profiler.kineto_results.events() if e.name() == "[memory]"]
    live = most = 0
    for change in sorted(changes, key=lambda event: event.start_ns()):
        live += change.nbytes()
        most = max(most, live)
    return most


def pytorch_outcome(draw, code):
    """None if the case says nothing."""
    names = {"torch": torch, "F": F, "nn": nn, "np": np, **tensors_of(draw)}
    try:
        result = eval(code, names)
    except Exception as error:
        return None if any(words in str(error) for words in NO_KERNEL) else {"raises": True}
    result = torch.as_tensor(result)
    shape = list(result.shape)
    outcome = {"raises": False, "shape": shape, "dtype": str(result.dtype).removeprefix("torch.")}
    outcome["strides"] = meaningful(shape, result.stride())
    # A conversion of dtypes takes temporaries that are no dense copies.
    if draw.counts_bytes and len({dtype for _, _, dtype in draw.tensors.values()}) == 1:
        inputs = sum(names[name].untyped_storage().nbytes() for name in draw.tensors)
        outcome["peak"] = inputs + allocated_at_most(lambda: eval(code, names))
    return outcome


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mullion")
    parser.add_argument("--cases", type=int, default=200, help="for each family")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", nargs="*", default=list(FAMILIES))
    parser.add_argument("--record", metavar="FILE", help="add the cases to it")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    os.environ["KINETO_LOG_LEVEL"] = "6"  # or the profiler logs each start
    torch.set_grad_enabled(False)
    torch.set_num_threads(2)  # with one, some convolutions take other kernels

    cases = []
    for family in options.only:
        for number in range(options.cases):
            draw = Draw(random.Random(f"{options.seed} {family} {number}"))
            code = FAMILIES[family](draw)
            if wanted := pytorch_outcome(draw, code):
                cases.append({"code": code, "tensors": draw.tensors, "wanted": wanted})
    if options.record:
        with open(options.record, "a", encoding="utf-8") as file:
            file.writelines(json.dumps(case, separators=(",", ":")) + "\n" for case in cases)
    return compare(options.mullion, cases)


if __name__ == "__main__":
    sys.exit(main())
