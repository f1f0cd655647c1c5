"""Random programs of joins and assignments: generated gathers and scatter_add against PyTorch.

pieces.py MULLION [--programs N] [--seed N] [--tuned]
"""

import argparse
import ctypes
import pathlib
import random
import subprocess
import sys
import tempfile
import textwrap

import torch
import torch.nn.functional as F

SIZES = [(6, 7), (9, 20), (8, 33)]
HEAD = """name: {}
params: {{H: {{min: 6, max: 9}}, W: {{min: 7, max: 33}}}}
input: {{shape: [2, H, W], dtype: float32}}
steps: |
"""


def draw_slice(draw):
    start, stop = draw.choice(["", "", "1", "2", "-3"]), draw.choice(["", "", "-1", "-2", "4"])
    return f"{start}:{stop}:{draw.choice(['', '', '', '2', '3'])}"


def draw_box(draw):
    return ", ".join(draw.choice([":", draw_slice(draw), draw_slice(draw)]) for _ in range(3))


def draw_piece(draw, axis):
    piece = f"x[{':, ' * axis}{draw_slice(draw)}]"
    filled = f"torch.full_like({piece}, {draw.randint(-3, 3)})"
    return draw.choice([piece] * 4 + [f"{piece}.flip({draw.randrange(3)})", f"{piece} * 2", filled])


def draw_line(draw):
    axis, box, n = draw.randrange(3), draw_box(draw), draw.randint(1, 3)
    pieces = ", ".join(draw_piece(draw, axis) for _ in range(draw.randint(2, 4)))
    lead = ":, " * axis
    starts = draw.sample(range(4), 4) if draw.random() < 0.3 else range(4)
    return draw.choice(
        [
            f"x = torch.cat([{pieces}], {axis})",
            f"x = torch.cat([{pieces}], {axis})",
            f"x = torch.cat([x[{lead}-{n}:], x[{lead}:{draw.choice([-n, n, None])}]], {axis})",
            f"x = torch.cat([x[{lead}{n - 1}:{n + 1}].flip({axis}), x], {axis})",
            f"x = torch.stack([x[..., i:i - 4] for i in {list(starts)}], {axis}).flatten(0, 1)",
            f"x = x.clone(); x[{box}] = {n}",
            f"y = torch.zeros_like(x); y[{box}] = x[{box}].flip({axis}); x = y",
            f"y = x.flip({axis}); y[{box}] = x[{box}]; y[{draw_box(draw)}] *= 2; x = y",
            f"y = x.clone(); z = y[{draw_box(draw)}]; y.transpose(1, 2)[{box}].fill_({n}); x = z",
            f"x = F.pad(x, ({n}, 1, 0, {n}), value=9)",
            f"x = x.transpose(1, 2).roll({n}, {axis})",
        ]
    )


def result_of(program, x):
    scope = {"x": x, "torch": torch, "F": F}
    exec(program, scope)
    return scope["x"]


def run(function, sizes, source, target):
    buffers = [
        ctypes.c_size_t(n) for t in (source, target) for n in (t.data_ptr() or 64, t.numel())
    ]
    assert function((ctypes.c_int64 * 2)(*sizes), *buffers) == 0
    return target


def check(library, name, program):
    for sizes in SIZES:
        x = torch.arange(10.0, 10 + 2 * sizes[0] * sizes[1]).reshape(2, *sizes).requires_grad_()
        wanted = result_of(program, x)
        got = run(library[f"{name}_gather"], sizes, x, torch.full(wanted.shape, -99.0))
        if not torch.equal(got, wanted):
            return f"gather differs at {sizes}"
        if "*" not in program and wanted.requires_grad:
            windows = torch.randint(9, wanted.shape).float()
            (adjoint,) = torch.autograd.grad(wanted, x, windows)
            got = run(library[f"{name}_scatter_add"], sizes, windows, torch.zeros(x.shape))
            if not torch.equal(got, adjoint):
                return f"scatter_add differs at {sizes}"
    return None


def compare(options, folder):
    programs = {}
    for number in range(options.programs):
        draw = random.Random(options.seed * 100000 + number)
        name = f"program{number}"
        program = "\n".join(draw_line(draw) for _ in range(draw.randint(1, 3)))
        (folder / f"{name}.yaml").write_text(HEAD.format(name) + textwrap.indent(program, "  "))
        flags = ["--only", "gather,scatter_add", *([] if options.tuned else ["--small"])]
        command = [options.mullion, "gen", folder / f"{name}.yaml", *flags, "-o", folder]
        done = subprocess.run(command, capture_output=True, text=True)
        if done.returncode == 0:
            programs[name] = program
        elif done.returncode < 0 or options.verbose:
            print(f"{program}\n{done.returncode}: {done.stderr.splitlines()[:1]}\n")
    (folder / "all.c").write_text("".join(f'#include "{name}.c"\n' for name in programs))
    compiler = ["cc", "-Wall", "-Wextra", "-Werror", "-DMULLION_NO_DISPATCH", "-shared", "-fPIC"]
    subprocess.run([*compiler, folder / "all.c", "-o", folder / "all.so"], check=True)
    library, wrong = ctypes.CDLL(str(folder / "all.so")), 0
    for name, program in programs.items():
        if fault := check(library, name, program):
            print(f"{program}\n{name}: {fault}\n")
            wrong += 1
    print(f"{len(programs)} of {options.programs} programs got code, and {wrong} were wrong")
    return wrong > 0 or 2 * len(programs) < options.programs


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("mullion")
    parser.add_argument("--programs", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--tuned", action="store_true")
    parser.add_argument("--verbose", action="store_true", help="also show what is refused")
    with tempfile.TemporaryDirectory() as name:
        sys.exit(compare(parser.parse_args(), pathlib.Path(name)))
