"""Runs the programs of joins.py, tilers.py and loops.py in PyTorch or NumPy, for judge.py."""

import collections
import json
import random
import re
import warnings
import weakref

import judge
import numpy as np
import torch
from torch.overrides import TorchFunctionMode

BATCH = 100


class Peak(TorchFunctionMode):
    """The most bytes that are alive as a call returns."""

    def __init__(self, x):
        super().__init__()
        self.storages = weakref.WeakSet([x.untyped_storage()])
        self.most = x.untyped_storage().nbytes()

    def __torch_function__(self, function, types, args=(), kwargs=None):
        result = function(*args, **(kwargs or {}))
        if isinstance(result, torch.Tensor):
            self.storages.add(result.untyped_storage())
            self.most = max(self.most, sum(storage.nbytes() for storage in self.storages))
        return result


def with_slips(rng, code, chance):
    """Of each `<right|wrong>`, takes the second by that chance. Equal ones go the same way."""
    slips = collections.defaultdict(lambda: rng.random() < chance)
    return re.sub(r"<([^<|\n]*)\|([^>\n]*)>", lambda m: m[1 + slips[m[0]]], code)


def opaque(x):
    return x.clone(memory_format=torch.contiguous_format) if torch.is_tensor(x) else x.copy()


def function_of(program):
    names = {"opaque": opaque}
    exec(program.code, names)
    return lambda x: names["f"](x, opaque)


def call(program, function, x):
    return np.asarray(function(torch.tensor(x) if program.library == "torch" else x.copy()))


def lost_input(program, function, shape):
    """Gives each position an item of axis 0 in which it alone is set."""
    count = int(np.prod(shape[1:]))
    result = call(program, function, np.eye(count).reshape(count, *shape[1:]))
    return ~np.nan_to_num(result).reshape(count, -1).any(axis=1).reshape(shape[1:])


def truth_at(program, function, sizes):
    shape = program.shape_at(sizes)
    x = np.random.default_rng(0).uniform(1, 2, shape)
    try:
        result = call(program, function, x)
    except (RuntimeError, ValueError, IndexError, ZeroDivisionError, UnboundLocalError) as error:
        return {"raises": True, "why": str(error)[:100]}
    lost = lost_input(program, function, shape) if program.shows_loss else None
    return {
        "raises": False,
        "shape": list(result.shape),
        "peak": peak_at(program, function, sizes) if program.shows_peak else None,
        "differs": result.shape != x.shape or not (abs(result - x) < 1e-6).all(),
        "by zero": not np.isfinite(result).all(),
        "loses": None if lost is None else bool(lost.any()),
        "lost": lost,
        "input": x,
        "result": result,
    }


def peak_at(program, function, sizes):
    x = torch.ones(program.shape_at(sizes))
    with Peak(x) as peak:
        function(x)
    return peak.most


def run_at_all_sizes(program, counts):
    function = function_of(program)
    program.truths = {sizes: truth_at(program, function, sizes) for sizes in program.all_sizes()}
    counts.update(programs=1, runs=len(program.truths))
    counts.update(f for f in judge.RULES if any(t.get(f) for t in program.truths.values()))


def main(description, draw_program, count):
    parser = judge.option_parser(description)
    parser.add_argument("--programs", type=int, default=count)
    parser.add_argument("--seed", type=int, default=0, help="that of the first program")
    parser.add_argument("--fixed", type=int, default=4, metavar="N", help="sizes to check singly")
    parser.add_argument("--record", metavar="FILE", help="add the programs and their runs to it")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    torch.set_default_dtype(torch.float64)  # stands in for exact arithmetic
    torch.set_num_threads(1)
    counts = collections.Counter()
    seeds = range(options.seed, options.seed + options.programs)
    for start in range(0, len(seeds), BATCH):
        programs = {s: draw_program(random.Random(s)) for s in seeds[start : start + BATCH]}
        for program in programs.values():
            program.fixed = options.fixed
            run_at_all_sizes(program, counts)
        left_open = judge.compare(options, programs, counts)
        if options.record:
            with open(options.record, "a", encoding="utf-8") as file:
                for seed, program in programs.items():
                    record = judge.record_of(program, left_open[seed])
                    print(json.dumps(record, separators=(",", ":")), file=file)
    return judge.summarise(counts)
