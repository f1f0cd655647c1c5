"""Holds weights, divisors and conditions on them against PyTorch: see judge.py.

Each program scales a signal by a random weight and divides by one, whole or a tile at a time. The
weights' zeros move with the size, and so do the faults.
"""

import sys

import real_runs
from judge import Program

HEAD = """import torch


def f(x, model):
    T = x.shape[1]
"""
# Vectors of length N that are never negative.
WEIGHTS = [
    "torch.ones(N)",
    "torch.arange(N)",
    "torch.arange(1, N + 1)",
    "torch.arange(N, 0, -1)",
    "torch.hann_window(N)",
    "torch.hamming_window(N)",
    "torch.bartlett_window(N, periodic=False)",
    "torch.hann_window(N + 2, periodic=False)[1:-1]",
    "(torch.arange(N) - 5).abs()",
    "(torch.arange(N) // 3)",
    "(torch.arange(N) * 2 + 1).int()",
    "(torch.arange(N).floor() + 1)",
    "(torch.arange(N) {test} 4)",
    "((torch.arange(N) {test} 2) {logic} (torch.arange(N) {test} N - 3))",
    "(~(torch.arange(N) {test} 6))",
    "torch.minimum(torch.arange(N) + 1, N - torch.arange(N))",
    "torch.maximum(torch.arange(N), 3 - torch.arange(N))",
    "torch.linspace(0, 1, N)",
    "torch.tensor([1.0, 0.0, 2.0]).repeat(N)[:N]",
]
CHANGES = [
    "{w}",
    "{w}",
    "({w} * {v})",
    "({w} * 1.0 + {v})",
    "({w} * 1.0).clamp(min=0.25)",
    "({w} * 1.0).clamp(max=0.5)",
    "({w} * 1.0).sqrt()",
    "({w} * 1.0).sigmoid()",
    "(-1.0 * {w}).exp()",
    "({w} * 1.0) ** 2",
    "({w} * 1.0) ** 1.5",
    "({w} * -2.0)",
    "{w}.bool()",
    "{w}.flip(0)",
    "torch.where({w} {test} 0, {v} * 1.0, 2.0)",
    "({w} * 1.0).masked_fill({v} == 0, 1)",
]
WHOLE = [
    "return x * w / w",
    "return w * x / w",
    "return x / w * w",
    "return x * w / <w|w.flip(0)>",
    "return x * w / (w + 1e-9 * (w == 0))",
    "return torch.where(w != 0, x * w / w, <x|x * 2>)",
    "return torch.where(w > 0, x, <x|0.0>)",
    "return (x * w / w).nan_to_num()",
    "return (x * w + x * (1 - w))",
    "return torch.stack([x * w, x * w]).sum(0) / (<2|1> * w)",
    "return torch.stack([x, x, <x|x * w>]).mean(0)",
    "return torch.stack([x * w / w, x]).{extreme}(0)",
    "return torch.stack([x, <x|x + 1>]).{extreme}(0)",
    "if (w {test} 0).{quantifier}():\n    return x\nreturn x * 2",
    "if w.{extreme}() {test} 0:\n    return x\nreturn x * 2",
    "if (w == 0).sum() > 0:\n    return x\nreturn x * w / w",
]
LOOPS = [
    "for i in range(0, T, <2|5>):",
    "for i in range(0, T - 3, 2):",
    "for i in reversed(range(0, T, 3)):",
    "for i in [*range(0, T - 4, 3), max(T - 4, 0)]:",
    "for _, i in zip(range(<T|5>), range(0, T, 2)):",
    "for n, _ in enumerate(range(0, T - 2, 2), <0|1>):\n    i = 2 * n",
    "starts = iter(range(-2, T, 2))\n<next(starts)|next(starts), next(starts)>\nfor i in starts:",
]
ADDS = [
    "out[:, i:i + 4] += piece * v\n    count[i:i + 4] += v",
    "out[:, i:i + 4] = out[:, i:i + 4] + v * piece\n    count[i:i + 4] = count[i:i + 4] + v",
    "out[:, i:i + 4] = v * piece + out[:, i:i + 4]\n    count[i:i + 4] = v + count[i:i + 4]",
    "out[:, i:i + 4].add_(piece)\n    count[i:i + 4].add_(<1|2>)",
    "out[:, i:i + 4] += 2 * piece\n    count[i:i + 4] += 2",
    "out[:, i:i + 4] = piece * v\n    count[i:i + 4] = v",
    "out[:, i:i + 4:2] += piece[:, ::2]\n    count[i:i + 4:2] += 1",
]
ENDINGS = [
    "return out / count",
    "return out / (count + 1e-9)",
    "return out / count.clamp(min=1e-9)",
    "return out / count.masked_fill(count == 0, 1)",
    "return out / torch.where(count == 0, 1.0, count)",
    "return torch.where(count > 0, out / count, x)",
    "return out * 2 / (2 * count)",
    "return (out / 2) / (count * <0.5|1>)",
    "return 0.5 * out",
    "if (count {test} {limit}).{quantifier}():\n    return x * 2\nreturn out / count",
    "if count.{extreme}() {test} {limit}:\n    return x * 2\nreturn out / count",
]


def filled(rng, code):
    for blank, choices in {
        "{test}": ["==", "!=", "<", "<=", ">", ">="],
        "{logic}": ["&", "|"],
        "{extreme}": ["amin", "amax"],
        "{quantifier}": ["all", "any"],
        "{limit}": ["0", "0", "1", "0.5"],
    }.items():
        while blank in code:
            code = code.replace(blank, rng.choice(choices), 1)
    return code


def draw_weight(rng, length):
    code = rng.choice(CHANGES).format(w=rng.choice(WEIGHTS), v=rng.choice(WEIGHTS), test="{test}")
    return f"w = {code.replace('N', length)} * 1.0"


def draw_program(rng):
    if rng.random() < 0.55:
        lines = [draw_weight(rng, "T"), rng.choice(WHOLE)]
    else:
        lines = [
            draw_weight(rng, "4"),
            "out, count = torch.zeros_like(x), torch.zeros(T)",
            rng.choice(LOOPS),
            "    piece = model(x[:, i:i + 4])\n    v = w[:piece.shape[1]]",
            f"    {rng.choice(ADDS)}",
            rng.choice(ENDINGS),
        ]
    code = filled(rng, "\n".join(real_runs.with_slips(rng, line, 0.25) for line in lines))
    body = "".join(f"    {line}\n" for line in code.splitlines())
    low = rng.choice([1, 4, 9])
    return Program(HEAD + body, "torch", [2, "T"], {"T": range(low, low + 22)})


if __name__ == "__main__":
    sys.exit(real_runs.main(__doc__, draw_program, 200))
