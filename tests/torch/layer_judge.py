"""Holds Mullion against what PyTorch made of calls of layers. It needs no PyTorch.

As a script, it replays the file that `layers.py --record` writes.
"""

import json
import math
import subprocess
import sys

MOST_SHOWN = 10


def meaningful(shape, strides):
    if math.prod(shape) == 0:
        return None
    return [stride for size, stride in zip(shape, strides) if size > 1]


def spec_of(number, case):
    keys = {
        tensor: {"shape": shape, "strides": strides, "dtype": dtype}
        for tensor, (shape, strides, dtype) in case["tensors"].items()
    }
    steps = f"x = {case['code']}\npass\n"
    spec = {"name": f"case_{number}", "input": keys.pop("x"), "tensors": keys, "steps": steps}
    return json.dumps(spec)


def outcome_of(layout, wanted):
    result = layout["result"]
    if result is None:
        return {"raises": True}
    outcome = {"raises": False, "shape": result["shape"], "dtype": result["dtype"]}
    outcome["strides"] = meaningful(result["shape"], result["strides"])
    if "peak" in wanted:
        outcome["peak"] = layout["memory"]["peak_bytes"]
    return outcome


def compare(mullion, cases):
    """Prints the mismatches, and gives the exit status."""
    specs = "\n---\n".join(spec_of(number, case) for number, case in enumerate(cases))
    command = [mullion, "check", "-", "--format", "json"]
    run = subprocess.run(command, input=specs, capture_output=True, text=True)
    assert run.returncode in (0, 1, 2) and "Sanitizer" not in run.stderr, run.stderr[-2000:]
    report = json.loads(run.stdout)
    layouts = {layout["name"]: layout for layout in report["layouts"]}
    refusals = {(error["line"] - 1) // 2: error["message"] for error in report["errors"]}
    wrong = 0
    for number, case in enumerate(cases):
        layout, wanted = layouts.get(f"case_{number}"), case["wanted"]
        got = outcome_of(layout, wanted) if layout else refusals.get(number)
        wrong += got != wanted
        if got != wanted and wrong <= MOST_SHOWN:
            print(f"{case['code']}\n  {case['tensors']}\n  PyTorch {wanted}\n  Mullion {got}")
    raising = sum(case["wanted"]["raises"] for case in cases)
    print(f"{len(cases)} layers, of which {raising} raise; wrong: {wrong}")
    return int(wrong > 0)


if __name__ == "__main__":
    with open(sys.argv[2], encoding="utf-8") as file:
        sys.exit(compare(sys.argv[1], [json.loads(line) for line in file]))
