#!/usr/bin/env python3
"""Draws loops with arbitrary bodies, and compares Mullion with PyTorch on them.

Unlike a tiler, such a loop has no purpose, so it finds what a summary takes for granted. Half have
a free length. The others are so long that they are summarised at fixed sizes too, and one element
of their outcome is put into the input, so that the message of `expect` gives its value.
"""

import sys
import textwrap

import real_runs
from judge import Program

HEAD = """import torch


def f(x, model):
    C, T = x.shape
    a, b = x.clone(), torch.zeros_like(x)
    kept, n, t = [x[:, :1]], 0, x[:, :1] * 1
"""
LOOPS = [
    "for i in range({j}, T, {k}):",
    "for i in range(0, T - {j}, {k}):",
    "for i in range(T - 1, -1, -{k}):",
    "for i in reversed(range(0, T, {k})):",
    "for m, i in enumerate(range(0, T, {k}), 1):",
    "for i, m in zip(range(0, T, {k}), range({j}, T)):",
    "for i in [s for s in range(0, T, {k})][{j}:]:",
    "i = -{k}\nwhile i + {k} < T:\n    i += {k}",
]
STATEMENTS = [
    "{v}[:, {cut}] = x[:, {cut}]",
    "{v}[:, {cut}] += x[:, {cut}]",
    "{v}[:, {cut}] -= {u}[:, {cut}]",
    "{v}[:, {cut}] = {u}[:, {cut}] * 2",
    "{v}[:, {cut}] = {u}[:, {cut}].flip(1)",
    "{v}[:, {cut}] *= -1",
    "{v}[:, {cut}] = {j}",
    "{v}[:, {cut}] += n",
    "{v}[:, i] = x[:, T - 1 - i]",
    "{v}[:, i] += {u}[:, i - 1]",
    "{v}[:, i // 2] = x[:, i]",
    "{v}[:, -1] += x[:, i]",
    "{v}[:, n % T] = x[:, i]",
    "{v}[:, i + {j}] = x[:, i]",
    "{v}[:, {cut}] = t[:, :1]",
    "t = x[:, i:i + {k}] * 1",
    "t = {u}[:, i:i + 1]",
    "t = model(x[:, :i + 1])",
    "kept.append({u}[:, i:i + {k}])",
    "kept.append({u}[:, i:i + {k}].clone())",
    "kept.append(model(x[:, max(i - {j}, 0):i + 3]))",
    "n += {k}",
    "n = i",
    "a, b = b, a",
]
CUTS = ["i:i + {k}", "i:i + {k}", "i:i + 1", "i + 1:i + 3", "max(i - 1, 0):i + 1", "i - 1:i + 1"]
CONDITIONS = ["i > 0", "i == 0", "i % 2 == 0", "i + {k} >= T", "i < T // 2", "i == 6", "n > 4"]
AFTERWARDS = [
    "pass",
    "pass",
    "b = torch.cat(kept, 1)",
    "b[:, :1] = kept[-1][:, :1]",
    "b[:, :1] = kept[len(kept) // 2][:, :1]",
    "b[:, :1] = t[:, :1]",
    "a[:, -1] *= n",
    "a[:, -1] *= len(kept)",
    "a[:, i] = 0",
]


def filled(rng, choices):
    code = rng.choice(choices).replace("{cut}", rng.choice(CUTS))
    return code.format(
        v=rng.choice("aab"), u=rng.choice("abx"), j=rng.randrange(3), k=rng.randint(1, 3)
    )


def statement(rng):
    line = filled(rng, STATEMENTS)
    if rng.random() < 0.7:
        return line
    line = rng.choice([line, line, line, "continue", "break"])
    otherwise = f"\nelse:\n    {filled(rng, STATEMENTS)}" if rng.random() < 0.3 else ""
    return f"if {filled(rng, CONDITIONS)}:\n    {line}{otherwise}"


def draw_program(rng):
    lines = [filled(rng, LOOPS)]
    lines += [textwrap.indent(statement(rng), "    ") for _ in range(rng.randint(1, 3))]
    lines.append(rng.choice(AFTERWARDS))
    if rng.random() < 0.5:
        lengths = range(1, 25)
        lines.append(rng.choice(["return a", "return a", "return b", "return a + b"]))
    else:
        lengths = [rng.randint(1510, 1520)]
        place = rng.choice([0, 0, 1, 6, 7, 755, 756, -3, -2, -1, -1])
        lines += ["x = x.clone()", f"x[0, 0] = {rng.choice('ab')}[1, {place}]", "return x"]
    code = HEAD + textwrap.indent("\n".join(lines), "    ") + "\n"
    return Program(code, "torch", [2, "T"], {"T": lengths}, shows_peak=True)


if __name__ == "__main__":
    sys.exit(real_runs.main(__doc__, draw_program, 200))
