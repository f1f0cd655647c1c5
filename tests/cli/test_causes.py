"""One cause gives one report."""

import json

from harness import Case

PREPARE = """import torch.nn.functional as F

def tiles(image):
    scaled = image / 255
    centred = scaled - 0.5
    padded = F.pad(centred / 0.25, (0, 64, 0, 64))
    cut = padded.unfold(2, 64, 64).unfold(3, 64, 64)
    return cut.permute(0, 2, 3, 1, 4, 5).contiguous()
"""
BATCH = """python: prepare.py
params: {N: {min: 1, max: 1000, default: 1}}
input: {shape: [N, 3, 1024, 1024], dtype: uint8}
allow: [memory-blowup, index-overflow]
steps: [tiles(x)]
"""


class Causes(Case):
    def check(self, *words):
        return self.mullion("check", "a.yaml", *words, status=None).stdout

    def test_a_budget_is_reported_once_in_all_but_json(self):
        self.write("prepare.py", PREPARE)
        self.write("a.yaml", BATCH)
        self.assertEqual(self.rules("a.yaml", status=1), ["over-budget"] * 5)
        text = self.check()
        self.assertEqual(text.count("error[over-budget]"), 1)
        self.assertIn("--> prepare.py:8:", text)
        self.assertIn("likewise: at 4 more steps (prepare.py:4:", text)
        self.assertIn("Checked 1 layout: 1 error", text)
        self.assertEqual(len(self.check("--format", "concise").splitlines()), 1)
        self.assertEqual(self.check("--format", "github").count("::error"), 1)
        self.assertEqual(self.check("--format", "junit").count("<failure"), 1)
        self.assertEqual(len(json.loads(self.check("--format", "gitlab"))), 1)
        self.assertEqual(len(json.loads(self.check("--format", "sarif"))["runs"][0]["results"]), 1)

    def test_a_budget_is_reported_at_the_peak(self):
        steps = "steps:\n  - clone()\n  - double()\n  - x[:1]\n  - half()\n"
        self.write("a.yaml", "input: {shape: [64]}\nbudget: 300\n" + steps)
        self.assertRegex(self.check("--format", "concise"), r"\Aa.yaml:5:5: error.*\n\Z")

    def test_copies_of_a_tensor_that_is_too_large_go_with_it(self):
        steps = "steps:\n  - F.unfold(x, 7)\n  - x + 1\n  - x * 2\n"
        self.write("a.yaml", "input: {shape: [1, 3, 64, 64]}\n" + steps)
        self.assertEqual(self.rules("a.yaml"), ["memory-blowup"] * 3)
        self.assertRegex(self.check("--format", "concise"), r"\Aa.yaml:3:5: note.*\n\Z")

    def test_the_most_severe_finding_is_the_one_shown(self):
        steps = "steps:\n  - F.unfold(x, 7)\n  - double()\n"
        self.write("a.yaml", "input: {shape: [1, 3, 64, 64]}\nlarge: 3 MB\n" + steps)
        done = self.mullion("check", "a.yaml", "--format", "concise", status=1)
        self.assertRegex(done.stdout, r"\Aa.yaml:5:5: warning.*\n\Z")

    def test_a_line_that_runs_twice_names_the_other_call(self):
        self.write("m.py", "def cut(x, dim):\n    return x.unfold(dim, 4, 4)\n")
        steps = "steps:\n  - cut(x, 0)\n  - cut(x, 1)\n"
        self.write("a.yaml", "python: m.py\ninput: {shape: [9, 10]}\n" + steps)
        self.assertEqual(self.check().count("[dropped-edge]"), 1)
        self.assertIn("likewise: at 1 more step (a.yaml:5:5)", self.check())

    def test_two_faults_of_one_rule_stay_two(self):
        steps = "steps:\n  - unfold(0, 4, 4)\n  - unfold(1, 4, 4)\n"
        self.write("a.yaml", "input: {shape: [9, 10]}\n" + steps)
        self.assertEqual(self.check().count("[dropped-edge]"), 2)
