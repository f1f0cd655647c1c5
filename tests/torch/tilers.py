#!/usr/bin/env python3
"""Draws tiling loops, right or with slips, and compares Mullion with PyTorch or NumPy on them.

A tiler is a way to choose the starts on an axis, a way to loop over them, and a way to put the
tiles back. Of `<right|wrong>` in their code, a slip takes the second.
"""

import sys
import textwrap

import real_runs
from joins import SPELLINGS
from judge import Program

HEAD = """import itertools
import math

import numpy as np
import torch

tile, overlap = {tile}, {overlap}
stride = tile - overlap


def starts(size):
{starts}


def f(x, model):
    C, {sizes} = x.shape
{body}
"""
LAST = "<max(size - tile, 0)|size - tile>"
STARTS = [
    "return range(<0|1>, <size|size - 1>, <stride|tile + 1>)",
    "return range(0, <max(size - overlap, 1)|size - overlap>, stride)",
    "return range(0, size - tile + <stride|1>, stride)",
    "return range((size - 1) // stride * stride, <-1|0>, -stride)",
    "return [max(s, 0) for s in range(size - tile, <-stride|-1>, -stride)]",
    f"return list(range(0, size - tile, stride)) + [{LAST}]",
    f"return sorted(set([*range(0, size - tile + 1, stride), {LAST}]))",
    f"return sorted({{min(s, {LAST}) for s in range(0, size, stride)}})",
    f"return np.append(np.arange(0, size - tile, stride), {LAST})",
    "return np.arange(0, <size|size - overlap>, stride)",
    f"""count = <math.ceil|math.floor>(max(size - tile, 0) / stride) + 1
return [min(i * stride, {LAST}) for i in range(count)]""",
    "return [i * stride for i in range(<(size + stride - 1) // stride|size // tile + 1>)]",
    """found = list(range(0, max(size - tile, 0) + 1, stride))
if found[-1] + tile < size<| - 1>:
    found.append(size - tile)
return found""",
    f"""found, at = [], 0
while at + tile < size:
    found.append(at)
    at += stride
found.append({LAST})
return found""",
    """at = 0
while True:
    yield at
    if at + <tile|tile + 1> >= size:
        break
    at += stride""",
    f"""for at in range(0, size, stride):
    if at + tile >= size:
        yield {LAST}
        return
    yield at""",
    """count = <math.ceil|round>(max(size - tile, 0) / stride) + 1
if count == 1:
    return [0]
return [round(i * (size - tile) / (count - 1)) for i in range(count)]""",
]

# LOOP stands for the loops, whose body is indented under it. `$(...)` is repeated for each axis,
# with `@` as its letter: its size is `size_@`, and the tile starts at `@`.
CUT = "$(@:@ + tile)"
CANVAS = "out = {lib}.zeros_like(x)\ncount = {lib}.zeros(($(size_@),), dtype=x.dtype)\n"
WAYS_BACK = [
    f"""out = {{lib}}.zeros_like(x)
LOOP
    out[:, {CUT}] <=|+=> model(x[:, {CUT}])
return out""",
    f"""out = {{lib}}.zeros_like(x)
LOOP
    piece = model(x[:, {CUT}])
    $(end_@), = $(<min(@ + tile, size_@)|min(@ + stride, size_@)>),
    out[:, $(@:end_@)] = piece
return out""",
    f"""{CANVAS}LOOP
    out[:, {CUT}] += model(x[:, {CUT}])
    count[{CUT}] <+=|=> 1
return out / {{divisor}}""",
    f"""{CANVAS}LOOP
    where = ($(slice(@, @ + tile)),)
    out[(..., *where)] += x[(..., *where)] * 2
    count[where] += <2|1>
out /= count
return out""",
    f"""{CANVAS}taper = {{taper}}
weight = {{outer}}
LOOP
    piece = model(x[:, {CUT}])
    $(n_@), = piece.shape[1:]
    part = <weight[$(:n_@)]|weight>
    out[:, {CUT}] += piece * part
    count[{CUT}] += <part|1>
return out / {{divisor}}""",
    f"""out = {{lib}}.zeros_like(x)
LOOP
    $(low_@), = $(<max(@ - 1, 0)|@ - 1>),
    piece = model(x[:, $(low_@:@ + tile + 1)])
    $(skip_@), = $(<@ - low_@|1>),
    out[:, {CUT}] = piece[:, $(skip_@:skip_@ + tile)]
return out""",
    f"""{CANVAS}tiles = []
LOOP
    tiles.append(x[:, {CUT}])
done = [model(piece) for piece in tiles]
n = 0
LOOP
    out[:, {CUT}] += done[<n|n - 1>]
    count[{CUT}] += 1
    n += 1
return out / count""",
    f"""{CANVAS}tiles, places = [], []
LOOP
    tiles.append(x[:, {CUT}])
    places.append(($(@),))
done = model({{lib}}.stack(tiles))
for n, ($(@),) in enumerate(<places|places[:-1]>):
    out[:, {CUT}] += done[n]
    count[{CUT}] += 1
return out / count""",
    f"""{CANVAS}places = []
LOOP
    places.append(($(@),))
for first in range(0, <len(places)|len(places) - 1>, 2):
    batch = places[first:first + 2]
    done = model({{lib}}.stack([x[:, {CUT}] for $(@), in batch]))
    for piece, ($(@),) in zip(done, batch):
        out[:, {CUT}] += piece
        count[{CUT}] += 1
return out / count""",
    # Turns that are skipped or cut short, and what one turn leaves to the next.
    f"""out = {{lib}}.zeros_like(x)
LOOP
    if <max($(@), 0) % 3 == 7|max($(@), 0) % 3 == 2>:
        continue
    piece = model(x[:, {CUT}])
    if <min($(@), 99) == 99|min($(@), 99) == 2 * stride>:
        break
    out[:, {CUT}] = piece
return out""",
    f"""out = <{{lib}}.zeros_like(x)|x * 2>
LOOP
    out[:, {CUT}] += x[:, {CUT}] - <out[:, {CUT}]|0>
return out""",
    """out = x * 1
LOOP
    out[:, $(@:@ + <stride|tile>)] *= 2
return out / 2""",
    f"""out = {{lib}}.zeros_like(x)
before = None
LOOP
    piece = model(x[:, {CUT}])
    out[:, {CUT}] = <piece|piece if before is None else before>
    before = piece
return out""",
    """out = {lib}.zeros_like(x)
LOOP
    new = {lib}.zeros_like(x)
    new[:, $(@:@ + <stride|tile>)] = x[:, $(@:@ + <stride|tile>)]
    out = out + new
return out""",
    """out = {lib}.zeros_like(x)
LOOP
    out[:, $(@:@ + stride)] = x[:, $(@:@ + stride)]
out[:, $(@:)] = x[:, $(@:)] * <1|2>
return out""",
    f"""out = {{lib}}.zeros((C, $(2 * size_@)), dtype=x.dtype)
LOOP
    piece = x[:, {CUT}]
    for axis in range(1, x.ndim):
        piece = {{twice}}(piece, 2, axis)
    out[:, $(<2 * @:2 * (@ + tile)|@:@ + 2 * tile>)] = piece
return out[:, $(1::2)]""",
]
# Each above 0 throughout, and with a 0 at an end.
TAPERS = {
    "torch": [
        (
            "torch.hann_window(tile + 2, periodic=False, dtype=x.dtype)[1:-1]",
            "torch.hann_window(tile, dtype=x.dtype)",
        ),
        ("torch.linspace(1, 2, tile, dtype=x.dtype)", "torch.linspace(0, 2, tile, dtype=x.dtype)"),
        ("torch.arange(tile) + 1", "torch.arange(tile)"),
    ],
    "numpy": [
        ("np.hanning(tile + 2)[1:-1]", "np.hanning(tile)"),
        ("np.linspace(1, 2, tile)", "np.linspace(2, 0, tile)"),
    ],
}
DIVISORS = {
    "torch": ["count", "count", "count.clamp(min=1e-8)"],
    "numpy": ["count", "count", "np.maximum(count, 1e-8)"],
}


def for_each_axis(code, axes):
    while (start := code.find("$(")) >= 0:
        end = start + 2
        while code.count("(", start, end) > code.count(")", start, end):
            end += 1
        items = [code[start + 2 : end - 1].replace("@", axis) for axis in axes]
        code = code[:start] + ", ".join(items) + code[end:]
    return code


def nested(heads, body):
    for head in reversed(heads):
        body = f"{head}\n{textwrap.indent(body, '    ')}"
    return body


def loop_around(style, axes, body):
    if style == "product":
        return nested(["for $(@), in itertools.product($(starts(size_@))):"], body)
    if style == "boxes":
        clauses = " ".join(f"for {a} in starts(size_{a})" for a in axes)
        return nested([f"for $(@), in [($(@),) {clauses}]:"], body)
    if style == "while":
        for a in reversed(axes):
            loop = nested([f"while {a} < size_{a}:"], f"{body}\n{a} += stride")
            body = f"{a} = 0\n{loop}"
        return body
    if style == "enumerate":
        return nested([f"for turn_{a}, {a} in enumerate(starts(size_{a})):" for a in axes], body)
    return nested([f"for {a} in starts(size_{a}):" for a in axes], body)


def with_loops(code, style, axes):
    first, *rest = code.split("LOOP\n")
    for part in rest:
        lines = part.split("\n")
        end = next(i for i, line in enumerate(lines) if not line.startswith(" "))
        body = textwrap.dedent("\n".join(lines[:end]))
        first += "\n".join([loop_around(style, axes, body), *lines[end:]])
    return first


def joined_rows(axes):
    """Crops each tile to its stride, and joins them axis by axis."""
    body = f"piece = model(x[:, {CUT}])[:, $(:<stride|tile>)]"
    for place, a in reversed(list(enumerate(axes, 1))):
        loop = nested([f"for {a} in starts(size_{a}):"], f"{body}\nrow_{a}.append(piece)")
        body = f"row_{a} = []\n{loop}\npiece = {{cat}}(row_{a}, {place})"
    return f"{body}\nreturn piece"


def draw_program(rng):
    library = rng.choice(["torch", "torch", "numpy"])
    axes = rng.choice(["t", "t", "t", "hw", "hw", "hw", "dhw"])
    tile = rng.randint(2, 7 - len(axes))
    if rng.random() < 0.12:
        body = joined_rows(axes)
    else:
        style = rng.choice(["nested", "nested", "product", "boxes", "while", "enumerate"])
        way = rng.choice(WAYS_BACK)
        body = with_loops(way, "nested" if "continue" in way else style, axes)
    # It is open whether an element with a weight of 0 reaches the result.
    has_zeros = "{taper}" in body and rng.random() < 0.2
    body = body.format(
        **SPELLINGS[library],
        taper=rng.choice(TAPERS[library])[has_zeros],
        twice="torch.repeat_interleave" if library == "torch" else "np.repeat",
        divisor=rng.choice(DIVISORS[library]),
        outer=" * ".join(f"taper[:{', None' * n}]" for n in range(len(axes))),
    )
    code = HEAD.format(
        tile=tile,
        overlap=rng.randrange(tile),
        starts=textwrap.indent(rng.choice(STARTS), "    "),
        sizes="$(size_@)",
        body=textwrap.indent(body, "    "),
    )
    code = for_each_axis(real_runs.with_slips(rng, code, 0.15), axes)
    low = rng.choice([1, tile])
    counts = {1: [30], 2: [9, 4], 3: [2, 4, 3]}[len(axes)]
    rng.shuffle(counts)
    ranges = {a.upper(): range(low, low + count) for a, count in zip(axes, counts)}
    return Program(
        code, library, [2, *ranges], ranges, shows_loss=not has_zeros, shows_peak="np." not in code
    )


if __name__ == "__main__":
    sys.exit(real_runs.main(__doc__, draw_program, 200))
