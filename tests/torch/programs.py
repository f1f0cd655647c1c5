#!/usr/bin/env python3
"""Runs generated Python files under CPython with PyTorch and under Mullion, and compares.

Each file has an `f(x)`. Mullion must give the same shape and dtype, or raise too, or refuse.
"""

import argparse
import collections
import json
import pathlib
import signal
import subprocess
import sys
import tempfile

SHAPE = [2, 4, 6, 8]
RAISING = ("window-too-large", "shape-mismatch", "view-fails", "out-of-bounds", "invalid-step")


class TooLong(BaseException):
    """A loop feeds the list that it runs over."""


def interrupt(*_):
    raise TooLong


def real_outcome(code, library, dtype):
    import einops
    import numpy
    import torch

    x = torch.ones(SHAPE, dtype=getattr(torch, dtype))
    einops.einops._reconstruct_from_shape.cache_clear()  # it takes 2.0 for a 2 that it has seen
    names = {"__name__": "program"}
    signal.signal(signal.SIGVTALRM, interrupt)
    signal.setitimer(signal.ITIMER_VIRTUAL, 2, 0.1)
    try:
        exec(code, names)
        result = names["f"](x.numpy() if library == "numpy" else x)
    except Exception as error:
        return "raises", f"{type(error).__name__}: {str(error)[:100]}"
    except TooLong:
        return "never ends", "TooLong"
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    if not isinstance(result, (torch.Tensor, numpy.ndarray, numpy.generic)):
        return "no tensor", ""
    return f"{list(result.shape)} {str(result.dtype).removeprefix('torch.')}", ""


def mullion_outcomes(mullion, cases):
    """For each case, its outcome or "refused", with the message."""
    with tempfile.TemporaryDirectory() as name:
        folder = pathlib.Path(name)
        for i, case in enumerate(cases):
            (folder / f"p{i}.py").write_text(case["code"], encoding="utf-8")
            given = {"shape": SHAPE, "dtype": case["dtype"], "library": case["library"]}
            spec = {"python": f"p{i}.py", "input": given, "steps": ["f(x)"]}
            (folder / f"p{i}.yaml").write_text(json.dumps(spec), encoding="utf-8")
        command = [pathlib.Path(mullion).resolve(), "check", "--format", "json", "."]
        run = subprocess.run(command, cwd=folder, capture_output=True, check=False)
    assert run.returncode in (0, 1, 2), run.stderr[-2000:]
    report = json.loads(run.stdout)
    outcomes = {pathlib.Path(e["file"]).stem: ("refused", e["message"]) for e in report["errors"]}
    for layout in report["layouts"]:
        raised = [found["message"] for found in layout["findings"] if found["rule"] in RAISING]
        result = layout.get("result") or layout["steps"][-1]
        shown = f"{result['shape']} {result['dtype']}"
        outcomes[layout["name"]] = ("raises", raised[0]) if raised else (shown, "")
    return [outcomes.get(f"p{i}", ("refused", "in the library")) for i in range(len(cases))]


def generate(options):
    import program_calls
    import program_language

    seeds = range(options.seed, options.seed + options.programs)
    made = [(program_language.program(seed), "torch", "float32") for seed in seeds]
    made += program_calls.programs(options.seed, options.calls)
    for code, library, dtype in made:
        outcome, why = real_outcome(code, library, dtype)
        yield {"code": code, "library": library, "dtype": dtype, "outcome": outcome, "why": why}


def shrink(mullion, case):
    """Takes out lines from the last up, each with its block, while the two still differ."""
    for start in reversed(range(case["code"].count("\n"))):
        lines = case["code"].split("\n")
        depths = [len(line) - len(line.lstrip()) for line in lines] + [0]
        end = next(i for i in range(start + 1, len(depths)) if depths[i] <= depths[start])
        code = "\n".join(lines[:start] + lines[end:])
        outcome, why = real_outcome(code, case["library"], case["dtype"])
        smaller = {**case, "code": code, "outcome": outcome, "why": why}
        if why.split(":")[0] == case["why"].split(":")[0]:
            got, _ = mullion_outcomes(mullion, [smaller])[0]
            case = case if got in (outcome, "refused") else smaller
    return case


def add_to(path, case):
    with open(path, "a", encoding="utf-8") as file:
        file.write(json.dumps(case) + "\n")


def parse_options():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mullion")
    parser.add_argument("--programs", type=int, default=1000, help="that try the language")
    parser.add_argument("--calls", type=int, default=3000, help="that try a library's call")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--show", type=int, default=5, metavar="N", help="mismatches to shrink")
    parser.add_argument("--refusals", action="store_true", help="list those of code that runs")
    parser.add_argument("--keep", metavar="FILE", help="add the shown mismatches to this file")
    parser.add_argument("--record", metavar="FILE", help="add the cases that agree to this file")
    parser.add_argument("--replay", metavar="FILE", help="run kept cases, without PyTorch")
    return parser.parse_args()


def main():
    options = parse_options()
    if options.replay:
        with open(options.replay, encoding="utf-8") as file:
            cases = [json.loads(line) for line in file]
    else:
        cases = list(generate(options))
    counts = collections.Counter(programs=len(cases), raise_=0, refused=0, mismatches=0)
    for case, (got, message) in zip(cases, mullion_outcomes(options.mullion, cases)):
        counts["raise_"] += case["outcome"] == "raises"
        if got == "refused" and not options.replay:
            counts["refused"] += 1
            if options.refusals and (case["outcome"] != "raises" or "digest" in case["code"]):
                print(f"refused: {message}: {case['code'].splitlines()[-1].strip()}")
        elif got != case["outcome"]:
            counts["mismatches"] += 1
            if counts["mismatches"] <= options.show:
                is_long = not options.replay and case["code"].count("\n") > 12
                case = shrink(options.mullion, case) if is_long else case
                print(f"# {case['library']} {case['dtype']}: {case['outcome']} {case['why']}")
                print(f"# Mullion: {got} {message}\n{case['code']}", flush=True)
                if options.keep:
                    add_to(options.keep, case)
        elif options.record:
            add_to(options.record, case)
    print(", ".join(f"{count} {what.rstrip('_')}" for what, count in counts.items()))
    return int(counts["mismatches"] > 0)


if __name__ == "__main__":
    sys.exit(main())
