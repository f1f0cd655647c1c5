"""Cases as plain data, and how Mullion's answers are held against them. Needs no PyTorch.

A chain is a dict with `input` (a spec's), `steps`, and perhaps `params` and `same_as`.
A record is what the library did with it: see oracle.record.
"""

import json
import subprocess

RAISES = {
    "window-too-large",
    "shape-mismatch",
    "view-fails",
    "out-of-bounds",
    "size-overflow",
    "invalid-step",
}


def is_numpy(chain):
    return chain["input"].get("library") == "numpy"


def spec_text(chain, name="case"):
    lines = [f"name: {name}"]
    lines += [f"{key}: {json.dumps(chain[key])}" for key in ("params", "input") if key in chain]
    lines += ["steps:" if chain["steps"] else "steps: []"]
    lines += [f"  - {json.dumps(step)}" for step in chain["steps"]]
    if "same_as" in chain:
        lines += [f"expect: {json.dumps({'same_as': chain['same_as']})}"]
    return "\n".join(lines) + "\n"


def analyse(mullion, chains):
    """Mullion's layout for each chain, all from one run; for one that it refuses, the message."""
    text = "---\n".join(spec_text(chain, f"case{i}") for i, chain in enumerate(chains))
    command = [mullion, "check", "--format", "json", "-"]
    done = subprocess.run(command, input=text, capture_output=True, text=True, check=False)
    if done.returncode in (0, 1):
        return json.loads(done.stdout)["layouts"]
    if len(chains) == 1:
        return [f"exit status {done.returncode}: {done.stderr.strip()[:300]}"]
    half = len(chains) // 2
    return analyse(mullion, chains[:half]) + analyse(mullion, chains[half:])


def meaningful(shape, strides):
    """The strides that lead to another element."""
    return [stride for stride, size in zip(strides, shape) if size > 1 and 0 not in shape]


def placement(chain, shape, strides, offset):
    """All of PyTorch's strides count, since they decide the layout of later copies."""
    if is_numpy(chain):
        return meaningful(shape, strides), 0 in shape or offset
    return strides, offset


def step_differences(chain, got, want):
    shape, strides, offset, dtype, effect, size = want
    yield "shape", got["shape"], shape
    yield "dtype", got["dtype"], dtype
    if effect == "alias":
        yield "copies", got["effect"] == "copy", False
    elif effect is not None:
        yield "effect", got["effect"], effect
    yield (
        "strides and offset",
        placement(chain, shape, got["strides"], got["offset"]),
        placement(chain, shape, strides, offset),
    )
    yield "bytes", got["bytes"], size


def formula_differences(layout, record):
    for sizes, steps in record["samples"]:
        names = {"min": min, "max": max, "ceil_div": lambda a, b: -(-a // b), **sizes}
        for number, (got, (shape, strides)) in enumerate(zip(layout["steps"], steps)):
            formulas = got["formulas"]
            if not eval(formulas["where"], names):
                break
            have = [[eval(text, names) for text in formulas[key]] for key in ("shape", "strides")]
            yield (
                f"step {number}: formulas at {sizes}",
                (have[0], meaningful(shape, have[1])),
                (shape, meaningful(shape, strides)),
            )


def differences(chain, layout, record):
    """Triples of what is compared, Mullion's answer and the library's."""
    for number, (got, want) in enumerate(zip(layout["steps"], record["steps"])):
        for what, a, b in step_differences(chain, got, want):
            yield f"step {number}: {what}", a, b
    decided = [finding for finding in layout["findings"] if finding["when"] != "unknown"]
    if not is_undecided(layout, record):
        raised = sorted([f["step"], f["rule"]] for f in decided if f["rule"] in RAISES)
        yield "raises", raised, record["raises"]
        if "differs" in record:
            yield (
                "same_as fails",
                any(f["rule"] == "expect-failed" for f in decided),
                record["differs"],
            )
    yield "steps that run", len(layout["steps"]), len(record["steps"])
    if "coverage" in record and layout["coverage"] is not None:
        yield (
            "coverage",
            [layout["coverage"][key] for key in ("unread", "max_reads")],
            record["coverage"],
        )
    if "samples" in record:
        yield from formula_differences(layout, record)


def is_undecided(layout, record):
    """Whether Mullion said that it could not tell something that is compared."""
    judged = RAISES | {"expect-failed"}
    return any(f["when"] == "unknown" and f["rule"] in judged for f in layout["findings"]) or (
        "coverage" in record and layout["coverage"] is None
    )


def mismatch(chain, layout, record):
    """The first way in which Mullion is wrong, or None."""
    if isinstance(layout, str):
        return layout
    for what, got, want in differences(chain, layout, record):
        if got != want:
            return f"{what}: Mullion has {got}, the library {want}"
    return None
