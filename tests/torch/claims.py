"""Holds Mullion, or with --real CPython and PyTorch, to the short programs in claims/.

A claim is a line of Python, and the lines after it that start with `| `. It is the body of a
function of `x`, after any top-level code that a line of `---` ends. Its heading says what happens:

    @@ true                 the last line is a true expression
    @@ raises
    @@ true or refused      and `raises or refused`: Mullion may refuse, but not say anything else
"""

import argparse
import pathlib
import sys
import textwrap
import warnings

from programs import SHAPE, mullion_outcomes, real_outcome

HEAD = """\
import abc, collections, contextlib, copy, dataclasses, enum, functools, inspect, itertools
import logging, math, numbers, operator, os, sys, types, typing, warnings
import einops, numpy as np, torch, torch.nn as nn, torch.nn.functional as F
"""


def claims_in(path):
    """Each with its line number and its heading."""
    claims, heading = [], None
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
        if line.startswith("@@ "):
            heading = line[3:]
        elif line.startswith("|"):
            claims[-1][2].append(line[2:])
        elif line and not line.startswith("#"):
            claims.append((number, heading, [line]))
    return claims


def program_of(heading, lines):
    *top, body = "\n".join(lines).split("\n---\n")
    if heading.startswith("true"):
        # Not an `assert`, which passes where it depends on data.
        before, _, last = body.rpartition("\n")
        body = f"{before}\nif not ({last}):\n    raise ValueError('it is false')"
    return "\n".join([HEAD, *top, "def f(x):", textwrap.indent(body, "    "), "    return x\n"])


def outcomes_of(options, programs):
    if options.real:
        warnings.simplefilter("ignore")
        return [real_outcome(code, "torch", "float32") for code in programs]
    cases = [{"code": code, "library": "torch", "dtype": "float32"} for code in programs]
    return mullion_outcomes(options.mullion, cases)


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("mullion")
    parser.add_argument("--real", action="store_true")
    options = parser.parse_args()
    paths = sorted(pathlib.Path(__file__).with_name("claims").glob("*.txt"))
    claims = [(path, *claim) for path in paths for claim in claims_in(path)]
    outcomes = outcomes_of(options, [program_of(heading, lines) for *_, heading, lines in claims])
    wrong = 0
    for (path, number, heading, _), (outcome, why) in zip(claims, outcomes):
        outcome = "true" if outcome == f"{SHAPE} float32" else outcome
        if outcome not in heading.split(" or "):
            wrong += 1
            print(f"{path}:{number}: {outcome}, not {heading}: {why}")
    print(f"{len(claims) - wrong} of {len(claims)} claims about Python hold")
    return int(wrong > 0 or not claims)


if __name__ == "__main__":
    sys.exit(main())
