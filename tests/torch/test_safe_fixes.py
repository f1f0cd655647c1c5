"""Seeded random programs do the same before and after `--fix`, and keep their comments."""

import io
import os
import random
import re
import textwrap
import types

import numpy as np
from following import Case, make_input, needs_torch, torch

PROGRAMS = int(os.environ.get("PROGRAMS", "300"))
SEED = int(os.environ.get("SEED", "0"))

# {a} is a tensor that is there already, and {b} another.
COMMON = ["{a}[1:]", "{a}[:, ::2]", "{a}[:1, :1]", "{a} - 128", "{a} * 3", "{a}.swapaxes(0, 2)"]
OPERATIONS = {
    "torch": COMMON
    + 5 * ["{a}.contiguous()", "{a}.transpose(0, 1).contiguous()"]
    + [
        "{a}.transpose(1, 2)",
        "{a}.transpose(1, 2).contiguous()",
        "({a}.transpose(0, 2)  # turned.\n  .contiguous()  # packed\n)",
        "{a}.clone()",
        "{a}.flip(2)",
        "{a}.float()",
        "F.pad({a}, (1, 1))",
        "{a}.view(-1, 1, {a}.shape[2])",
        "{a}.reshape(-1, 1, {a}.shape[2])",
        "{a}.sum(2, keepdim=True)",
        "{a}.as_strided((1, 1, 2), (1, 1, 1))",
        "{a}.roll({b}.stride(0), 1)",
        "{a} + {b}.storage_offset()",
        "{a} + (1 if {b}.is_contiguous() else 2)",
        "{a} + (1 if {a} is {b} else 2)",
        "torch.cat([{a}, {a}], 1)",
        "{a} * {a}.flip(0)",
    ],
    "numpy": COMMON
    + 4 * ["np.ascontiguousarray({a})", "np.ascontiguousarray({a}.transpose(1, 0, 2))"]
    + [
        "np.ascontiguousarray({a}, dtype=np.float32)",
        "np.ascontiguousarray({a}.T, np.float64)",
        "np.asfortranarray({a})",
        "{a}.T",
        "{a}.copy()",
        "{a}.copy('K')",
        "np.pad({a}, 1)",
        "{a}.sum(2, keepdims=True)",
        "np.roll({a}, {b}.strides[0], 1)",
    ],
}
STATEMENTS = {
    "torch": ["{a}.add_(1)", "{a}.zero_()", "{a}[0] = 7", "torch.save({a}, 'a.pt')"],
    "numpy": ["{a} += 1", "{a}[0] = 7"],
}
COMMENTS = [
    "  # {words}",
    "  # {words} # mullion: allow gap",
    "  # mullion: allow gap ({words}, too)",
    "  # mullion: allow gap, row-spill  # {words}",
    "\n# mullion: allow gap\n# {words}",
]


def random_program(library, seed):
    draw = random.Random(seed)
    names, lines = ["x"], []
    for number in range(draw.randint(2, 6)):
        a = names[-1] if draw.random() < 0.85 else draw.choice(names)
        if draw.random() < 0.12:
            line = draw.choice(STATEMENTS[library]).format(a=draw.choice(names))
        else:
            operation = draw.choice(OPERATIONS[library]).format(a=a, b=draw.choice(names))
            names.append(f"t{number}")
            line = f"{names[-1]} = {operation}"
        comment = draw.choice(COMMENTS) if draw.random() < 0.2 else ""
        lines.append(line + comment.format(words=f"remark {number}"))
    sizes = draw.choice([[3], [1, 3], [2, 3, 40]])
    return types.SimpleNamespace(
        library=library,
        dtype=draw.choice(["uint8", "float32"]),
        sizes=sizes,
        code="\n".join([*lines, f"return {names[-1]}"]),
    )


def spec_of(program):
    return (
        f"params: {{N: {program.sizes}}}\n"
        f"input: {{shape: [4, N, 50], dtype: {program.dtype}, library: {program.library}}}\n"
        f"steps: |\n{textwrap.indent(program.code, '  ')}\n"
    )


def contents(tensor):
    array = np.asarray(tensor)
    return array.dtype, array.shape, array.tobytes()


def outcome(program, code, size):
    """All that the code's caller can see, or None if it raises."""
    saved = []

    def save(tensor, _):
        file = io.BytesIO()
        torch.save(tensor, file)
        saved.append(contents(torch.load(io.BytesIO(file.getvalue()))))

    scope = {"np": np, "F": torch and torch.nn.functional}
    scope["torch"] = types.SimpleNamespace(save=save, cat=torch and torch.cat)
    exec("def run(x):\n" + textwrap.indent(code, "    "), scope)
    x = make_input(program.library, (4, size, 50), program.dtype)
    try:
        result = scope["run"](x)
    except (RuntimeError, ValueError, TypeError, OverflowError):
        return None
    return {
        "result": contents(result),
        "input": contents(x),
        "saved": saved,
        "is contiguous": np.asarray(result).flags.c_contiguous,
        "shares the input": np.shares_memory(np.asarray(result), np.asarray(x)),
    }


class SafeFixes(Case):
    def compare(self, program, fixed):
        for remark in re.findall(r"remark \d+(?:, too\))?|turned\.|packed", program.code):
            self.assertRegex(fixed, "#.*" + re.escape(remark))
        for size in program.sizes:
            before, after = outcome(program, program.code, size), outcome(program, fixed, size)
            if before:
                self.assertTrue(after, "it now raises")
                self.assertEqual([key for key in before if before[key] != after[key]], [])

    def fix_and_compare(self, library):
        programs = {seed: random_program(library, seed) for seed in range(SEED, SEED + PROGRAMS)}
        for seed, program in programs.items():
            (self.folder / f"p{seed}.yaml").write_text(spec_of(program))
        self.assertIn(self.mullion("check", ".", "--fix").returncode, (0, 1, 2))
        copies_dropped = 0
        for seed, program in programs.items():
            text = (self.folder / f"p{seed}.yaml").read_text()
            fixed = textwrap.dedent(text.split("steps: |\n")[1])
            copies_dropped += fixed.count("contiguous") < program.code.count("contiguous")
            if text != spec_of(program):
                with self.subTest(f"seed {seed}:\n{spec_of(program)}became\n{fixed}"):
                    self.compare(program, fixed)
        self.assertGreater(copies_dropped, PROGRAMS // 10)

    def test_numpy(self):
        self.fix_and_compare("numpy")

    @needs_torch
    def test_pytorch(self):
        self.fix_and_compare("torch")
