"""Does to a Python file what help and fixes say, and runs it under the real library."""

import re
import subprocess

import numpy as np
from following import Case, make_input, needs_torch

WINDOWS = "np.lib.stride_tricks.sliding_window_view"


class Following(Case):
    def check(self, code, library="torch", shape=(2, 20), dtype="float32"):
        (self.folder / "m.py").write_text(code)
        (self.folder / "a.yaml").write_text(
            f"python: m.py\ninput: {{shape: {list(shape)}, library: {library}, dtype: {dtype}}}\n"
            "steps: [f(x)]\n"
        )
        return {finding["rule"]: finding for finding in self.findings("a.yaml")}

    def run_code(self, code, library="torch", shape=(2, 20)):
        scope = {}
        exec(code, scope)
        return np.asarray(scope["f"](make_input(library, shape)))

    def patched(self):
        diff = self.mullion("check", "a.yaml", "--diff", "--unsafe-fixes").stdout
        subprocess.run(["patch", "-sp0"], cwd=self.folder, input=diff, text=True, check=True)
        return (self.folder / "m.py").read_text()

    def assert_loses_nothing(self, code):
        self.assertNotIn("dropped-edge", self.check(code))
        self.assertTrue(
            np.isin(np.asarray(make_input("torch", (2, 20))), self.run_code(code)).all()
        )

    @needs_torch
    def test_padding_uses_the_names_that_the_file_has(self):
        for head, first, function in [
            ("import torch", "pass", "torch.nn.functional.pad"),
            ("import torch as th", "pass", "th.nn.functional.pad"),
            ("import torch\nfrom torch import nn", "pass", "nn.functional.pad"),
            ("import torch.nn.functional as F", "pass", "F.pad"),
            ("from torch.nn.functional import pad", "pass", "pad"),
            ("import torch.nn.functional as F", "F, T = wave.shape", "torch.nn.functional.pad"),
            ('"""Doc."""\nfrom __future__ import annotations', "pass", "torch.nn.functional.pad"),
        ]:
            with self.subTest(head=head, first=first):
                code = f"{head}\ndef f(wave):\n    {first}\n    return wave.unfold(1, 8, 8)\n"
                advice = self.check(code)["dropped-edge"]["help"]
                said = re.fullmatch(r"pad first with (.*\))(?:, after `(.*)`)?", advice)
                self.assertEqual(said[1], f"{function}(wave, (0, 4))")
                self.assert_loses_nothing(self.patched())
                followed = code.replace("wave.unfold", f"{said[1]}.unfold") + (said[2] or "")
                self.assert_loses_nothing(followed)

    def test_padding_an_array(self):
        for head, name in [
            ("import numpy as np", WINDOWS),
            ("from numpy.lib.stride_tricks import sliding_window_view", "sliding_window_view"),
        ]:
            found = self.check(f"{head}\ndef f(a):\n    return {name}(a, 24, 1)\n", "numpy")
            self.assertNotIn("window(", found["window-too-large"]["help"])
            self.assertEqual(self.run_code(self.patched(), "numpy").shape, (2, 1, 24))

    def follow(self, library, rule, before, after):
        """The first method that the help names goes between the two pieces of code."""
        head = "import numpy as np\ndef f(x):\n    "
        advice = self.check(head + before + after, library)[rule]["help"]
        method = re.search(r"`(\w+\(\w*\))`", advice)[1]
        code = f"{head}{before}.{method}{after}"
        self.assertNotIn(rule, self.check(code, library))
        return self.run_code(code, library)

    def follow_each(self, library, cases):
        for rule, before, after in cases:
            with self.subTest(rule=rule):
                self.follow(library, rule, before, after)

    def test_methods_of_arrays(self):
        self.follow_each(
            "numpy",
            [
                ("non-contiguous", "return x.T", ""),
                ("hidden-copy", "return x.T", ".reshape(-1)"),
                ("invalid-step", "return x", " >> 1"),
                ("invalid-step", "return x.astype(bool)", " - True"),
                ("aliased-write", "y = x[1:]", "; y += 1; return y"),
                ("lost-write", "y = x.T", ".reshape(-1); y += 1; return y"),
                ("invalid-step", f"y = {WINDOWS}(x, 4, 1)", "; y += 1; return y"),
            ],
        )

    @needs_torch
    def test_methods_of_tensors(self):
        self.follow_each(
            "torch",
            [
                ("non-contiguous", "return x.t()", ""),
                ("hidden-copy", "return x.t()", ".reshape(-1)"),
                ("invalid-step", "return x", " >> 1"),
                ("invalid-step", "return x.bool()", " - 1"),
                ("view-fails", "return x.t()", ".view(-1)"),
                ("aliased-write", "return x[1:]", ".add_(1)"),
                ("lost-write", "return x.t().flatten()", ".add_(1)"),
                ("overlapping-write", "return x.unfold(1, 4, 2)", ".add_(1)"),
            ],
        )

    def test_a_copy_that_nothing_before_it_can_take_over_is_only_waived(self):
        code = "def f(x):\n    return x.T.flatten()"
        advice = self.check(code, "numpy")["hidden-copy"]["help"]
        (comment,) = re.findall("`(.*?)`", advice)
        self.assertEqual(self.check(f"{code}  {comment}", "numpy"), {})

    @needs_torch
    def test_dividing_by_the_fold_of_ones(self):
        head = (
            "import torch\nimport torch.nn.functional as F\n"
            "def there_and_back(x): return F.fold(F.unfold(x, 4, stride=2), (8, 8), 4, stride=2)\n"
            "def f(x): return there_and_back(x)"
        )
        shape = 1, 1, 8, 8
        self.assertIn("tensor of ones", self.check(head, shape=shape)["summed-overlap"]["help"])
        code = head + " / there_and_back(torch.ones_like(x))"
        self.assertEqual(set(self.check(code, shape=shape)) - {"summed-overlap"}, set())
        np.testing.assert_allclose(
            self.run_code(code, shape=shape), make_input("numpy", shape), 1e-6
        )

    def test_a_file_is_not_told_to_call_opaque(self):
        (self.folder / "m.py").write_text("def f(x):\n    return x.mystery()\n")
        (self.folder / "a.yaml").write_text("python: m.py\ninput: {shape: [4]}\nsteps: [f(x)]\n")
        said = self.mullion("check", "a.yaml").stderr
        self.assertIn("in the spec's steps", said)
        with (self.folder / "a.yaml").open("a") as spec:
            spec.write(re.search(r"`(opaque: .*?)`", said)[1])
        self.assertEqual(self.findings("a.yaml"), [])
