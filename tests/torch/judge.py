"""Holds Mullion's verdicts on a program against runs of it. It needs no PyTorch.

A program is a Python file with an `f(x)` that is expected to return its input. It has been run at
every size of a small range. Mullion checks it at some of those sizes, and once with the sizes free.
A refusal or an `unknown` is counted, and any other disagreement fails.

As a script, it replays the files that the drivers' `--record` writes.
"""

import argparse
import collections
import dataclasses
import itertools
import json
import math
import pathlib
import random
import re
import subprocess
import sys
import tempfile

from programs import RAISING

RULES = {
    "raises": RAISING,
    "differs": ("expect-failed",),
    "loses": ("uncovered",),
    "by zero": ("zero-divisor",),
}
FAULTS = [fault for fault in RULES if fault != "raises"]


@dataclasses.dataclass
class Program:
    code: str
    library: str
    shape: list  # numbers, and the names of sizes
    ranges: dict  # the values of each size
    # It is linear, and treats each item of axis 0 alike, so that lost input can be found.
    shows_loss: bool = False
    shows_peak: bool = False  # all its arrays are PyTorch's
    truths: dict = None  # what came of running it, for each choice of sizes
    fixed: int = 0  # how many of those are checked singly

    def shape_at(self, sizes):
        return [dict(zip(self.ranges, sizes)).get(size, size) for size in self.shape]

    def all_sizes(self):
        return list(itertools.product(*self.ranges.values()))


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
    if not math.isclose(real, claimed, rel_tol=1e-4, abs_tol=1e-4):
        return f"{finding['message']}: that is {claimed}, and it is {real}"
    return None


def wrong_element(finding, truth):
    """Whether the element that a finding names is as it says."""
    if "result" not in truth:  # a record leaves the arrays out
        return None
    if finding["rule"] == "expect-failed":
        return wrong_value(finding, truth)
    text = finding["label"] if finding["rule"] == "uncovered" else finding["message"]
    said = re.match(r"(?:input|result)(\[[\d, ]*\])", text or "")
    if not said or finding["rule"] not in ("uncovered", "zero-divisor"):
        return None
    index = tuple(json.loads(said[1]))
    if finding["rule"] == "uncovered":
        return None if truth["lost"] is None or truth["lost"][index[1:]] else text
    return text if math.isfinite(truth["result"][index]) else None


def judge_fixed(layout, truth):
    for fault in RULES:
        found = findings_of(layout, fault)
        if truth.get(fault) is None or any(finding["when"] == "unknown" for finding in found):
            continue
        if bool(found) != truth[fault]:
            said = found[0]["message"] if found else truth.get("why", "")
            return f"{fault} is {truth[fault]}, and it says otherwise: {said}"
    if truth["raises"]:
        return None
    if layout["result"]["shape"] != truth["shape"]:
        return f"shape is {truth['shape']}, not {layout['result']['shape']}"
    for finding in layout["findings"]:
        if complaint := wrong_element(finding, truth):
            return f"element: {complaint}"
    if truth["peak"] not in (None, layout["memory"]["peak_bytes"]):
        return f"peak is {truth['peak']}, not {layout['memory']['peak_bytes']}"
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


def judge_free(layout, program):
    truths = program.truths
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
    return judge_worst(layout["memory"].get("worst"), truths)


def judge_worst(worst, truths):
    """Where Mullion has the most, PyTorch has as much, and at other sizes no more."""
    if not worst:
        return None
    where = tuple(worst["sizes"].values())
    for sizes in truths if worst["exact"] else [where]:
        peak = truths[sizes].get("peak")
        if peak and (peak != worst["peak_bytes"] if sizes == where else peak > worst["peak_bytes"]):
            return f"peak at {sizes} is {peak}, and the worst is said to be {worst}"
    return None


def fixed_sizes(truths, most):
    """One size for each mix of faults, and then any."""
    order = random.Random(0).sample(list(truths), len(truths))
    kinds = {tuple(truths[sizes].get(fault) for fault in RULES): sizes for sizes in order}
    return list(dict.fromkeys([*kinds.values(), *order]))[:most]


def questions_about(program):
    """Each is a choice of sizes, or None for all of them at once."""
    return fixed_sizes(program.truths, program.fixed) + [None] * (len(program.truths) > 1)


def compare(options, programs, counts):
    """Prints the mismatches. Gives the number of checks of each program that were left open."""
    questions = [
        (number, sizes)
        for number, program in programs.items()
        for sizes in questions_about(program)
    ]
    specs = [spec_of(programs[number], number, sizes) for number, sizes in questions]
    failed, left_open = set(), collections.Counter()
    layouts = check(options.mullion, programs, specs)
    for (number, sizes), spec, layout in zip(questions, specs, layouts):
        program, kind = programs[number], "fixed" if sizes else "free"
        counts[f"{kind} checks"] += 1
        if isinstance(layout, str):
            counts[f"{kind} refused"] += 1
            left_open[number] += 1
            if options.undecided:
                print(f"# refused {spec['name']}: {layout}")
            continue
        complaint = layout.get("crash")
        if not complaint and sizes:
            complaint = judge_fixed(layout, program.truths[sizes])
        elif not complaint:
            complaint = judge_free(layout, program)
        unknown = {f["rule"] for f in layout.get("findings", []) if f["when"] == "unknown"}
        counts[f"{kind} unknown"] += bool(unknown)
        left_open[number] += bool(unknown)
        if unknown and options.undecided:
            print(f"# unknown {spec['name']}: {sorted(unknown)}")
        if complaint and number not in failed:
            failed.add(number)
            counts["mismatches"] += 1
            print(f"# {spec['name']}: {complaint}", flush=True)
            if counts["mismatches"] <= options.show:
                print(f"{json.dumps(spec)}\n{program.code}", flush=True)
    return left_open


def record_of(program, left_open):
    """A run is 0 if it raises. Its shape is left out where it is the input's."""

    def run_of(sizes, truth):
        faults = "".join({True: "y", False: "n", None: "-"}[truth[fault]] for fault in FAULTS)
        shape = [] if truth["shape"] == program.shape_at(sizes) else [truth["shape"]]
        return [faults, truth["peak"], *shape]

    return {
        "code": program.code,
        "library": program.library,
        "shape": program.shape,
        "ranges": {name: [span[0], span[-1]] for name, span in program.ranges.items()},
        "fixed": program.fixed,
        "open": left_open,
        "runs": [0 if t["raises"] else run_of(sizes, t) for sizes, t in program.truths.items()],
    }


def program_of(record):
    def truth_of(sizes, faults, peak, shape=None):
        holds = {fault: {"y": True, "n": False}.get(said) for fault, said in zip(FAULTS, faults)}
        shape = program.shape_at(sizes) if shape is None else shape
        return {"raises": False, "peak": peak, "shape": shape, **holds}

    ranges = {name: range(low, high + 1) for name, (low, high) in record["ranges"].items()}
    program = Program(
        record["code"], record["library"], record["shape"], ranges, fixed=record["fixed"]
    )
    program.truths = {
        sizes: truth_of(sizes, *run) if run else {"raises": True}
        for sizes, run in zip(program.all_sizes(), record["runs"])
    }
    return program


def option_parser(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("mullion")
    parser.add_argument("--show", type=int, default=5, metavar="N", help="mismatches to print")
    parser.add_argument("--undecided", action="store_true", help="list refusals and unknowns")
    return parser


def summarise(counts):
    """Gives the exit status."""
    counts["mismatches"] += 0
    print(", ".join(f"{what}: {count}" for what, count in sorted(counts.items())))
    return int(counts["mismatches"] > 0)


def main():
    parser = option_parser(__doc__)
    parser.add_argument("file", type=pathlib.Path)
    options = parser.parse_args()
    lines = options.file.read_text(encoding="utf-8").splitlines()
    records = dict(enumerate(map(json.loads, lines), 1))
    counts = collections.Counter({options.file.stem: len(records)})
    programs = {line: program_of(record) for line, record in records.items()}
    for line, left_open in compare(options, programs, counts).items():
        if left_open > records[line]["open"]:
            counts["mismatches"] += 1
            print(f"# {options.file}:{line}: a check that was decided is now refused or unknown")
    return summarise(counts)


if __name__ == "__main__":
    sys.exit(main())
