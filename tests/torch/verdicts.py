"""Holds Mullion's verdicts on a program against runs of it, for joins.py and tilers.py.

A program is a Python file with an `f(x)` that is expected to return its input. It is run at every
size of a small range. Mullion checks it at some of those sizes, and once with the sizes free.
A refusal or an `unknown` is counted, and any other disagreement fails.
"""

import argparse
import collections
import dataclasses
import itertools
import json
import pathlib
import random
import re
import subprocess
import tempfile
import warnings
import weakref

import numpy as np
import torch
from programs import RAISING
from torch.overrides import TorchFunctionMode

RULES = {
    "raises": RAISING,
    "differs": ("expect-failed",),
    "loses": ("uncovered",),
    "by zero": ("zero-divisor",),
}
BATCH = 100


@dataclasses.dataclass
class Program:
    code: str
    library: str
    shape: list  # numbers, and the names of sizes
    ranges: dict  # the values of each size
    # It is linear, and treats each item of axis 0 alike, so that lost input can be found.
    shows_loss: bool = False
    shows_peak: bool = False  # all its arrays are PyTorch's

    def shape_at(self, sizes):
        return [dict(zip(self.ranges, sizes)).get(size, size) for size in self.shape]

    def all_sizes(self):
        return list(itertools.product(*self.ranges.values()))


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


def spec_of(program, number, sizes):
    params = {name: {"min": span[0], "max": span[-1]} for name, span in program.ranges.items()}
    return {
        "name": "_".join(map(str, ["p", number, *(sizes or ["free"])])),
        "python": f"p{number}.py",
        "params": dict(zip(params, sizes)) if sizes else params,
        "input": {"shape": program.shape, "dtype": "float64", "library": program.library},
        "expect": {"round_trip": True},
        "steps": "x = f(x, opaque)\npass\n",
    }


def check(mullion, programs, specs):
    """For each spec its layout, or the message that refuses it."""
    with tempfile.TemporaryDirectory() as name:
        folder = pathlib.Path(name)
        for number, program in programs.items():
            (folder / f"p{number}.py").write_text(program.code, encoding="utf-8")
        (folder / "all.yaml").write_text("\n---\n".join(map(json.dumps, specs)), encoding="utf-8")
        command = [pathlib.Path(mullion).resolve(), "check", "--format", "json", "all.yaml"]
        run = subprocess.run(command, cwd=folder, capture_output=True, check=False)
    if run.returncode not in (0, 1, 2):
        if len(specs) == 1:
            return [{"crash": f"exit status {run.returncode}: {run.stderr[-300:]}"}]
        halves = specs[: len(specs) // 2], specs[len(specs) // 2 :]
        return [layout for half in halves for layout in check(mullion, programs, half)]
    report = json.loads(run.stdout)
    layouts = {layout["name"]: layout for layout in report["layouts"]}
    messages = collections.defaultdict(lambda: "as before")
    messages.update((error["file"], error["message"]) for error in report["errors"])
    return [layouts.get(spec["name"]) or messages[spec["python"]] for spec in specs]


def findings_of(layout, fault):
    return [finding for finding in layout["findings"] if finding["rule"] in RULES[fault]]


def wrong_value(finding, truth):
    """Evaluates a message such as "result[0, 1] is 2 * input[1, 1], but should be ..."."""
    said = re.match(r"(result\[.*?\]) is ((?:input|[-+*.e\d\[\], ])+), but", finding["message"])
    if not said or "..." in said[2]:
        return None
    real, claimed = (eval(text, dict(truth)) for text in said.groups())
    if not np.isclose(real, claimed, rtol=1e-4, atol=1e-4):
        return f"{finding['message']}: that is {claimed}, and it is {real}"
    return None


def wrong_element(finding, truth):
    """Whether the element that a finding names is as it says."""
    if finding["rule"] == "expect-failed":
        return wrong_value(finding, truth)
    text = finding["label"] if finding["rule"] == "uncovered" else finding["message"]
    said = re.match(r"(?:input|result)(\[[\d, ]*\])", text or "")
    if not said or finding["rule"] not in ("uncovered", "zero-divisor"):
        return None
    index = tuple(json.loads(said[1]))
    if finding["rule"] == "uncovered":
        return None if truth["lost"] is None or truth["lost"][index[1:]] else text
    return text if np.isfinite(truth["result"][index]) else None


def judge_fixed(layout, truth, peak):
    for fault in RULES:
        found = findings_of(layout, fault)
        if truth.get(fault) is None or any(finding["when"] == "unknown" for finding in found):
            continue
        if bool(found) != truth[fault]:
            said = found[0]["message"] if found else truth.get("why", "")
            return f"{fault} is {truth[fault]}, and it says otherwise: {said}"
    if truth["raises"]:
        return None
    if layout["result"]["shape"] != list(truth["result"].shape):
        return f"shape is {truth['result'].shape}, not {layout['result']['shape']}"
    for finding in layout["findings"]:
        if complaint := wrong_element(finding, truth):
            return f"element: {complaint}"
    if peak is not None and layout["memory"]["peak_bytes"] != peak:
        return f"peak is {peak}, not {layout['memory']['peak_bytes']}"
    return None


def holds_at(finding, sizes):
    """None if the finding does not say."""
    if finding["when"] == "always":
        return True
    if finding["when"] == "unknown":
        return None
    if finding["witness"] == sizes:
        return True
    names = {"ceil_div": lambda a, b: -(-a // b), **sizes}
    return bool(eval(finding["condition"], names)) if finding["condition"] else None


def judge_free(layout, program, truths):
    for fault, (values, truth) in itertools.product(RULES, truths.items()):
        sizes = dict(zip(program.ranges, values))
        found = findings_of(layout, fault)
        if truth["raises"] and fault != "raises":
            if any(finding.get("witness") == sizes for finding in found):
                return f"{fault} has the witness {sizes}, at which it raises"
            continue
        said = {holds_at(finding, sizes) for finding in found}
        if truth[fault] is False and True in said:
            return f"{fault} is reported for {sizes}, and does not hold there"
        if truth[fault] and said <= {False}:
            conditions = [finding["condition"] for finding in found]
            return f"{fault} holds at {sizes}, and it is silent there: {conditions}"
    for finding in layout["findings"]:
        truth = truths.get(tuple((finding.get("witness") or {}).values()), {"raises": True})
        if not truth["raises"] and (complaint := wrong_element(finding, truth)):
            return f"element at {finding['witness']}: {complaint}"
    return judge_worst(layout["memory"].get("worst"), program, truths)


def judge_worst(worst, program, truths):
    """Where Mullion has the most, PyTorch has as much, and at some other sizes no more."""
    if not worst or not program.shows_peak:
        return None
    function = function_of(program)
    where = tuple(worst["sizes"].values())
    for sizes in [where, *list(truths)[::-5]][: 4 if worst["exact"] else 1]:
        peak = None if truths[sizes]["raises"] else peak_at(program, function, sizes)
        if peak and (peak != worst["peak_bytes"] if sizes == where else peak > worst["peak_bytes"]):
            return f"peak at {sizes} is {peak}, and the worst is said to be {worst}"
    return None


def fixed_sizes(truths, most):
    """One size for each mix of faults, and then any."""
    order = random.Random(0).sample(list(truths), len(truths))
    kinds = {tuple(truths[sizes].get(fault) for fault in RULES): sizes for sizes in order}
    return list(dict.fromkeys([*kinds.values(), *order]))[:most]


def run_batch(options, programs, counts):
    questions = []
    for number, program in programs.items():
        function = function_of(program)
        truths = {sizes: truth_at(program, function, sizes) for sizes in program.all_sizes()}
        counts.update(programs=1, runs=len(truths))
        counts.update(fault for fault in RULES if any(t.get(fault) for t in truths.values()))
        for sizes in fixed_sizes(truths, options.fixed):
            has_peak = program.shows_peak and not truths[sizes]["raises"]
            peak = peak_at(program, function, sizes) if has_peak else None
            questions.append((number, sizes, truths[sizes], peak))
        if len(truths) > 1:
            questions.append((number, None, truths, None))
    specs = [spec_of(programs[number], number, sizes) for number, sizes, _, _ in questions]
    failed = set()
    layouts = check(options.mullion, programs, specs)
    for (number, sizes, truth, peak), spec, layout in zip(questions, specs, layouts):
        kind = "fixed" if sizes else "free"
        counts[f"{kind} checks"] += 1
        if isinstance(layout, str):
            counts[f"{kind} refused"] += 1
            if options.undecided:
                print(f"# refused {spec['name']}: {layout}")
            continue
        complaint = layout.get("crash")
        if not complaint and sizes:
            complaint = judge_fixed(layout, truth, peak)
        elif not complaint:
            complaint = judge_free(layout, programs[number], truth)
        unknown = {f["rule"] for f in layout.get("findings", []) if f["when"] == "unknown"}
        counts[f"{kind} unknown"] += bool(unknown)
        if unknown and options.undecided:
            print(f"# unknown {spec['name']}: {sorted(unknown)}")
        if complaint and number not in failed:
            failed.add(number)
            counts["mismatches"] += 1
            print(f"# {spec['name']}: {complaint}", flush=True)
            if counts["mismatches"] <= options.show:
                print(f"{json.dumps(spec)}\n{programs[number].code}", flush=True)


def main(description, draw_program, count):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("mullion")
    parser.add_argument("--programs", type=int, default=count)
    parser.add_argument("--seed", type=int, default=0, help="that of the first program")
    parser.add_argument("--fixed", type=int, default=4, metavar="N", help="sizes to check singly")
    parser.add_argument("--show", type=int, default=5, metavar="N", help="mismatches to print")
    parser.add_argument("--undecided", action="store_true", help="list refusals and unknowns")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    torch.set_default_dtype(torch.float64)  # stands in for exact arithmetic
    torch.set_num_threads(1)
    counts = collections.Counter()
    seeds = range(options.seed, options.seed + options.programs)
    for start in range(0, len(seeds), BATCH):
        programs = {s: draw_program(random.Random(s)) for s in seeds[start : start + BATCH]}
        run_batch(options, programs, counts)
    counts["mismatches"] += 0
    print(", ".join(f"{what}: {count}" for what, count in sorted(counts.items())))
    return int(counts["mismatches"] > 0)
