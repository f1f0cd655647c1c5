#!/usr/bin/env python3
"""Draws programs with joins and writes, and compares Mullion with PyTorch or NumPy on them.

Half are arbitrary statements on tensors that alias each other, and put one element of the outcome
into the input, so that the message of `expect` gives its value. The rest take the input apart and
put it together again, rightly or with a slip.
"""

import sys

import real_runs
from judge import Program

HEAD = """import numpy as np
import torch
import torch.nn.functional as F


def f(x, model):
    C, H, W = x.shape
"""
SPELLINGS = {
    "torch": {"lib": "torch", "cat": "torch.cat", "copy": "clone()", "swap": "transpose"},
    "numpy": {"lib": "np", "cat": "np.concatenate", "copy": "copy()", "swap": "swapaxes"},
}
SLICES = [":"] * 8 + ["1:", ":-1", ":1", "-1:", ":2", "::2", "1::2", "1:3", "-2:"]
SLICES += [":H // 2", "H // 2:", ":W - 2", "W % 3:"]

# In a statement, a and b are views of variables, v is a variable, and n a new or old name.
STATEMENTS = [
    "{n} = {a}",
    "{n} = {a}.{copy}",
    "{n} = {cat}([{a}, {b}], {axis})",
    "{n} = {cat}(({v}, {a}, {v}), {axis})",
    "{n} = {lib}.stack([{a}, {b}], {axis})[{pick}]",
    "{n} = {lib}.stack([{a}, {b}], {axis}).sum({axis2})",
    "{n} = {a} {op} {b}",
    "{n} = {a} * {k} {op} {b}",
    "{n} = {a} {op} {v}[0, :1]",
    "{n} = {v} * ({lib}.arange({v}.shape[2]) + 1)",
    "{n} = {v} / {lib}.linspace(1, 2, {v}.shape[1], dtype=x.dtype)[:, None]",
    "{n} = {lib}.zeros_like({a})",
    "{n} = {lib}.ones_like({a})",
    "{n} = {lib}.full((C, H + 1, W), {k}.0, dtype=x.dtype)",
    "{n} = {lib}.zeros((C, H, W + 2), dtype=x.dtype)",
    "{n} = {lib}.tile({a}, (1, {k}, 1))",
    "{n} = {lib}.roll({a}, {k}, {axis})",
    "{n} = {lib}.flip({a}, ({axis},))",
    "{n} = {a}.reshape(1, -1, {v}.shape[0])",
    "{n} = model({a})",
    "{v}[{cut}] = {b}",
    "{v}[{cut}] = {b} * {k}",
    "{v}[{cut}] = {k}",
    "{v}[{cut}] {op}= {b}",
    "{v}[{cut}] {op}= {b}.{copy}",
    "{v}[{cut}] *= {k}",
    "{v}[{pick}] = {b}[{pick}]",
    "{v}[..., {pick}] += {b}[..., 0]",
    "{v} {op}= {b}",
    "{v} /= {k}",
    "{v}.reshape(-1)[{k}::2] = 0",
    "{v}[:, :1], {v}[:, -1:] = {v}[:, -1:].{copy}, {v}[:, :1].{copy}",
]
OWN_STATEMENTS = {
    "torch": [
        "{a}.copy_({b})",
        "{a}.add_({b}, alpha={k})",
        "{a}.mul_({k}).sub_(1)",
        "{a}.zero_()",
        "{a}.fill_({k})",
        "{n} = {a}.neg_()",
        "{n} = {a}.contiguous()",
        "{n} = {a}.repeat(1, 1, {k})",
        "{n} = {v}[:, :1].expand(-1, {k}, -1)",
        "{n} = F.pad({a}, (1, 0, 0, {k}))",
        "{n} = torch.cat({a}.chunk(2, {axis})[::-1], {axis2})",
        "{n} = {v}.new_zeros({b}.shape)",
        "{v}.unfold(2, 2, 2)[..., {pick}].mul_({k})",
        "{v}.narrow({axis}, 1, 1).copy_({b}.narrow({axis}, 0, 1))",
    ],
    "numpy": [
        "{n} = {v}[:, ::-1]",
        "{n} = np.array([{a}[0], {b}[0]])",
        "{n} = np.pad({a}, ((0, 0), (1, 0), (0, {k})))",
        "{n} = np.repeat({a}, {k}, {axis})",
        "{n} = np.ascontiguousarray({a})",
        "{v}[..., ::-1] = {b}",
    ],
}

# Each leaves x as it was. Of `<right|wrong>`, a slip takes the second.
ROUND_TRIPS = [
    "x = {cat}([x[:, :{h}], x[:, <{h}|{h} + 1>:]], 1)",
    "x = {cat}([x[..., <:{w}|{w}:>], x[..., <{w}:|:{w}>]], -1)",
    "y = {cat}([x[:, {h}:], x[:, :{h}]], 1); x = {cat}([y[:, <H - {h}|{h}>:], y[:, :H - {h}]], 1)",
    "y = {lib}.zeros_like(x); y[:, :{h}] = x[:, :{h}]; y[:, {h}:] <=|-=> x[:, {h}:]; x = y",
    "y = {lib}.zeros_like(x); y[..., ::2] = x[..., ::2]; y[..., 1::<2|4>] += x[..., 1::2]; x = y",
    "y = {lib}.ones((C, H + 3, W), dtype=x.dtype); y[:, <2:-1|1:-2>] = x; x = y[:, 2:H + 2]",
    "y = x * {k}; z = <y|y.{copy}>.{swap}(1, 2); z /= {k}; x = y",
    "y = x.{copy}; z = y[:, {h}:]; y *= 2; y[:, :{h}] /= 2; z <*= 0.5|= z * 0.5>; x = y",
    "x = {lib}.stack([x[..., ::2], x[..., 1::2]], <-1|-2>).reshape(C, H, W)",
    "x = {lib}.stack([x * 2, x, x + 1], 1)[:, <1|-1>]",
    "x = {lib}.tile(x, (1, 2, 2))[:, H:, <W:|1:W + 1>]",
    "w = {lib}.arange(W) + <1|0>; x = x * w / w",
    "w = {lib}.linspace(0, 1, H, dtype=x.dtype)[:, None]; x = x * w + x * (1 - <w|w * w>)",
    "y = {lib}.zeros_like(x); n = {lib}.zeros((H, 1), dtype=x.dtype); "
    "y[:, :{h} + 1] += x[:, :{h} + 1]; n[:{h} + 1] += 1; "
    "y[:, <{h}|{h} + 2>:] += x[:, <{h}|{h} + 2>:]; n[<{h}|{h} + 2>:] <+=|=> 1; x = y / n",
    "e = -W % {k}; y = {cat}([x, {lib}.zeros((C, H, e), dtype=x.dtype)], 2); x = y[..., :<W|-e>]",
    "y = x.{copy}; t = <y[:, 0].{copy}|y[:, 0]>; y[:, 0] = 0; y[:, 0] += t; x = y",
    "x = model(x)",
]
OWN_ROUND_TRIPS = {
    "torch": [
        "y = F.unfold(x[None], 2, stride=<1|2>); n = F.unfold(torch.ones_like(x)[None], 2); "
        "x = (F.fold(y, (H, W), 2) / F.fold(n, (H, W), 2))[0]",
        "w = dict(kernel_size=(3, 2), stride=(<2|4>, 1), padding=(1, 0)); "
        "y = F.unfold(x[None], **w); n = F.fold(torch.ones_like(y), (H, W), **w); "
        "x = F.fold(y, (H, W), **w).div_(n)[0]",
        "y = x.new_zeros(C, W, H); y.transpose(1, 2).copy_(<x|x[:, :1]>); x = y.permute(0, 2, 1)",
        "x = torch.cat(x.split({k}, 2)<|[:2]>, 2)",
        "x = torch.stack(x.unbind(0), <0|1>)",
    ],
    "numpy": [
        "y = np.zeros_like(x); y[:, ::-1] = x; x = y[:, <::-1|:>]",
        "x = np.array([x[0], x[<1|0>]])",
    ],
}


def blanks(rng, library, names):
    def cut():
        return ", ".join([rng.choice([":"] * 5 + [":1", "1:"]), *rng.choices(SLICES, k=2)])

    same_cut = cut()

    def view():
        turned = f".{SPELLINGS[library]['swap']}(1, 2)"
        how = rng.choice(["", "", f"[{same_cut}]", f"[{same_cut}]", f"[{cut()}]", turned])
        return rng.choice(names) + how

    return {
        **SPELLINGS[library],
        "a": view(),
        "b": view(),
        "v": rng.choice(names),
        "n": rng.choice("pqrs"),
        "cut": same_cut,
        "axis": rng.choice([0, 1, 2, -1]),
        "axis2": rng.choice([0, 1, 2]),
        "pick": rng.choice([0, 1, -1]),
        "op": rng.choice("+-"),
        "k": rng.choice([2, 3]),
        "h": rng.choice(["1", "2", "H // 2", "(H - 1)"]),
        "w": rng.choice(["1", "-2", "W // 3"]),
    }


def arbitrary_lines(rng, library, shape):
    """Runs each line as it is drawn, so that few programs raise."""
    scope = {"model": real_runs.opaque, **dict(zip("CHW", shape))}
    exec(HEAD, scope)
    lines = [f"p = x.{SPELLINGS[library]['copy']}"]
    exec(f"x = {SPELLINGS[library]['lib']}.ones({shape}); {lines[0]}", scope)
    length = rng.randint(3, 9)
    while len(lines) < length:
        names = [name for name in "pqrs" if name in scope]
        line = rng.choice(STATEMENTS + OWN_STATEMENTS[library])
        line = line.format(**blanks(rng, library, names + ["x"] * (rng.random() < 0.2)))
        before = dict(scope)
        try:
            exec(line, scope)
        except (RuntimeError, ValueError, IndexError):
            if rng.random() < 0.05:
                return [*lines, line]
            continue
        if all(scope[n].ndim == 3 and 0 not in scope[n].shape for n in "pqrs" if n in scope):
            lines.append(line)
        else:
            scope = before
        if len(names) > 2 and rng.random() < 0.1 and scope is not before:
            lines.append(f"del {names[-1]}")
            del scope[names[-1]]
    name = rng.choice([name for name in "pqrs" if name in scope])
    place = ", ".join(str(rng.randrange(-size, size)) for size in scope[name].shape)
    return [*lines, f"x = x.{SPELLINGS[library]['copy']}", f"x[0, 0, 0] = {name}[{place}]"]


def round_trip_lines(rng, library):
    lines = []
    for code in rng.choices(ROUND_TRIPS + OWN_ROUND_TRIPS[library], k=rng.randint(1, 3)):
        code = real_runs.with_slips(rng, code, 0.15)
        lines += code.format(**blanks(rng, library, "x")).split("; ")
    return lines


def draw_program(rng):
    library = rng.choice(["torch", "torch", "numpy"])
    shape = [2, rng.randint(2, 6), rng.randint(2, 6)]
    spread = 2 if rng.random() < 0.25 else 0
    ranges = {n: range(max(s - spread, 1), s + spread + 1) for n, s in zip("HW", shape[1:])}
    if rng.random() < 0.5:
        lines = arbitrary_lines(rng, library, shape)
    else:
        lines = round_trip_lines(rng, library)
    code = HEAD + "".join(f"    {line}\n" for line in [*lines, "return x"])
    return Program(code, library, [2, "H", "W"], ranges, shows_peak=library == "torch")


if __name__ == "__main__":
    sys.exit(real_runs.main(__doc__, draw_program, 2000))
