"""Whole models: what is reported about their layers, and about their memory."""

import csv
import io

from harness import Case

NET = """\
import torch
import torch.nn.functional as F
from torch import nn


class Level(nn.Module):
    def __init__(self, inner):
        super().__init__()
        self.down, self.inner = nn.Conv2d(4, 4, 2, stride=2), inner
        self.up = nn.ConvTranspose2d(4, 4, 2, stride=2)

    def forward(self, x):
        small = self.inner(self.down(x))
        return x + self.up(small)


class Net(nn.Module):
    def __init__(self, levels=3, drops=False):
        super().__init__()
        self.drops, self.first = drops, nn.Conv2d(3, 4, 3, padding=1)
        self.body = nn.ReLU()
        for _ in range(levels):
            self.body = Level(self.body)
        self.tail = nn.ModuleList([nn.Conv2d(4, 16, 1), *[nn.GELU() for _ in range(30)]])

    def forward(self, x):
        stem = self.first(x)
        y = self.body(stem)
        if self.drops:
            del stem
        for layer in self.tail:
            y = layer(y)
        return y
"""
WEIGHTS = 4 * (4 * 27 + 4 + 3 * 2 * (64 + 4) + 64 + 16)
PLANE = 4 * 32 * 32


class Models(Case):
    def spec(self, steps, shape="[1, 3, 32, 32]", params="", more=""):
        self.write("net.py", NET)
        lines = "".join(f"  {line}\n" for line in steps.splitlines())
        head = f"python: net.py\nparams: {{{params}}}\ninput: {{shape: {shape}}}\n{more}"
        self.write("a.yaml", f"{head}steps: |\n{lines}")

    def layout(self, *arguments, **keys):
        self.spec(*arguments, **keys)
        return self.json("check", "a.yaml", status=None)["layouts"][0]

    def findings(self, rule, *arguments, **keys):
        return [f for f in self.layout(*arguments, **keys)["findings"] if f["rule"] == rule]

    def peak(self, steps):
        return self.layout(steps, "[1]")["memory"]["peak_bytes"] - 4


class Sizes(Models):
    FREE = "H: {min: 16, max: 999}, W: {min: 1, max: 999}"

    def test_the_accepted_sizes_are_one_condition(self):
        layout = self.layout("x = Net().eval()(x)", "[1, 3, H, 2 * W]", self.FREE)
        self.assertEqual(layout["accepts"], "H % 8 == 0 and W % 4 == 0")
        skips = {f["line"] for f in layout["findings"] if f["rule"] == "invalid-step"}
        self.assertEqual(skips, {14})
        self.assertIn(layout["accepts"], self.mullion("check", "a.yaml", status=1).stdout)

    def test_a_least_size_is_a_bound(self):
        layout = self.layout("x = F.avg_pool2d(x, 24, 1)", "[1, 3, H, W]", self.FREE)
        self.assertEqual(layout["accepts"], "H >= 24 and W >= 24")

    def test_a_factor_that_depends_on_the_sizes_leaves_nothing_unknown(self):
        steps = (
            "factors = [(side + 0.1) / 14 for side in x.shape[2:]]\n"
            "x = x + F.interpolate(torch.randn(1, 3, 14, 14), scale_factor=factors, mode='bicubic')"
        )
        layout = self.layout(steps, "[1, 3, H, W]", self.FREE)
        self.assertEqual((layout["accepts"], layout["findings"]), ("True", []))

    def test_a_model_may_run_longer_than_other_code_but_not_for_ever(self):
        loop = "for _ in range(%d):\n    for _ in range(100):\n        x = x.tanh()"
        self.spec(loop % 50)
        self.assertIn("at most 4096 tensor operations", self.refusal("check", "a.yaml"))
        self.assertEqual(self.layout("x = x.softmax(0)\n" + loop % 50)["findings"], [])
        self.spec("x = x.softmax(0)\n" + loop % 700)
        self.assertIn("at most 65536 tensor operations", self.refusal("check", "a.yaml"))

    def test_fit_finds_the_largest_batch(self):
        self.spec("x = Net().eval()(x)", "[N, 3, 32, 32]", "N: {min: 1, max: 999}")
        budget = WEIGHTS + 100 * (3 + 4 + 16 + 16) * PLANE
        for bytes_, largest in ((budget, 100), (budget - 1, 99)):
            fit = self.json("fit", "a.yaml", "--for", "N", "--budget", str(bytes_))
            self.assertEqual(fit["layouts"][0]["largest"], largest)

    def test_fit_finds_the_largest_tile_for_a_model_in_a_loop(self):
        steps = (
            "net, canvas = Net().eval(), torch.zeros(1, 16, 1000, 1500)\n"
            "for top in [*range(0, 1000 - tile, tile - 8), 1000 - tile]:\n"
            "    for left in [*range(0, 1500 - tile, tile - 8), 1500 - tile]:\n"
            "        place = ..., slice(top, top + tile), slice(left, left + tile)\n"
            "        canvas[place] = net(x[place])\n"
            "x = canvas"
        )
        self.spec(steps, "[1, 3, 1000, 1500]", "tile: {min: 16, max: 1000}")
        budget = WEIGHTS + 4 * (19 * 1000 * 1500 + 36 * 300 * 300)
        fit = self.json("fit", "a.yaml", "--budget", str(budget))["layouts"][0]
        self.assertEqual((fit["largest"], fit["exact"]), (296, True))


class Report(Models):
    def test_weights_have_no_line_of_unknown_axes(self):
        self.spec("x = nn.Conv2d(3, 4, 3)(x)")
        text = self.mullion("report", "a.yaml").stdout
        self.assertRegex(text, r"(?s)\[4, 3, 3, 3\].*\[n, features, h, w\]")
        self.assertNotIn("?", text)


class Rules(Models):
    def severities(self, rule, *arguments):
        return [finding["severity"] for finding in self.findings(rule, *arguments)]

    def test_a_dropped_edge_of_one_element_is_a_note(self):
        free = ("[1, 1, T]", "T: {min: 8, max: 99}")
        for layer, expected in (
            ("F.max_pool1d(x, 2)", ["note"]),
            ("F.max_pool1d(x, 3)", ["warning"]),
            ("F.max_pool1d(x, 3, ceil_mode=True)", []),
            ("nn.Conv1d(1, 1, 3, 2, padding=1)(x)", []),
            ("nn.Conv1d(1, 1, 4, 4)(F.pad(x, (0, 3)).tanh().softmax(1))", []),
            ("torch.stft(x[0], 8, 4, center=False, return_complex=True)", ["warning"]),
        ):
            with self.subTest(layer):
                self.assertEqual(self.severities("dropped-edge", f"x = {layer}", *free), expected)

    def test_only_a_copy_of_windows_is_told_to_stay_a_view(self):
        for code, advice in (
            ("nn.Conv2d(3, 64, 3)(x)", "work on a part of the tensor"),
            ("F.unfold(nn.Conv2d(3, 3, 1)(x), 5)", "keep the windows as a view"),
        ):
            self.spec(f"x = {code}", more="budget: 100 KiB\n")
            findings = self.json("check", "a.yaml", status=1)["layouts"][0]["findings"]
            self.assertIn(advice, next(f["help"] for f in findings if f["rule"] == "over-budget"))

    def test_a_shortcut_may_skip_what_the_branch_reads(self):
        shortcut = "nn.Conv2d(3, 3, 1, 2)(x)"
        self.assertEqual(self.severities("gap", f"x = {shortcut}"), ["warning"])
        self.assertEqual(
            self.severities("gap", f"x = nn.Conv2d(3, 3, 3, 2, 1)(x) + {shortcut}"), []
        )

    def test_a_product_copies_only_the_views_that_it_must(self):
        weight = "torch.ones(8, 2)"
        (copy,) = self.findings("hidden-copy", f"x = x.unfold(1, 8, 1) @ {weight}", "[1, 1031]")
        self.assertIn("dense copies of 32 KiB", copy["message"])
        for view in ("x.unfold(1, 8, 8)", "x.view(8, -1).t()"):
            self.assertEqual(
                self.findings("hidden-copy", f"x = {view} @ {weight}", "[1, 1024]"), []
            )

    def test_only_copies_of_windows_blow_up_in_a_model(self):
        wide = "y = F.interpolate(nn.Conv2d(3, 64, 1)(x), scale_factor=4)\n"
        self.assertEqual(self.findings("memory-blowup", wide + "x = torch.cat([y, y])"), [])
        self.assertEqual(len(self.findings("memory-blowup", wide + "x = F.unfold(y, 3)")), 1)

    def test_a_residual_must_come_back_to_its_place(self):
        mix, conv = "nn.Linear(8, 8)", "nn.Conv2d(8, 8, 3, padding=1)"
        for branch, is_wrong in (
            (f"{mix}(x.roll(2, 1)).roll(-2, 1)", False),
            (f"{mix}(x.roll(2, 1)).roll(2, 1)", True),
            (f"{mix}(x.transpose(1, 2))", True),
            (f"{mix}(x.flip(1)).flip(1)", False),
            (f"{mix}(F.pad(x, (0, 0, 0, 3)))[:, :, 3:]", True),
            (f"{mix}(F.pad(x, (0, 0, 3, 0)))[:, :, 3:]", False),
            (f"{mix}(torch.cat([x[:, 1:], x[:, :1]], 1))", True),
            (f"{mix}(x.roll(1, 1) + x)", False),
            (f"{mix}(x.roll(1, 3))", False),
            (f"{conv}(x).roll(3, 2)", True),
            ("opaque(x).flip(2)", True),
            ("x.roll(1, 1) * 2", False),
        ):
            for steps in (f"x = x + {branch}", f"y = {branch}\ny += x\nx = y"):
                with self.subTest(steps):
                    found = self.findings("misaligned-residual", steps, "[2, 8, 8, 8]")
                    self.assertEqual(len(found), is_wrong)

    def test_the_blocks_of_a_model_share_their_findings(self):
        steps = "for _ in range(3):\n    x = nn.Linear(32, 32)(x.transpose(2, 3))"
        self.assertEqual(len(self.findings("hidden-copy", steps)), 1)

    def test_attention_makes_windows_of_keys_dense(self):
        steps = "keys = x.unfold(2, 8, 1).mT\n"
        steps += "x = F.scaled_dot_product_attention(keys[..., :1, :], keys, keys)"
        (copy,) = self.findings("hidden-copy", steps, "[1, 2, 135, 4]")
        self.assertIn("dense copies of 64 KiB", copy["message"])

    def test_gen_refuses_a_layer(self):
        self.spec("x = F.avg_pool2d(x, 2).flip(0)")
        self.assertIn("it is a layer", self.refusal("gen", "a.yaml", "-o", "out"))


class Weights(Models):
    """Each object remembers the bytes under it, and each way of changing them must be noticed."""

    MAKE = (
        "net = nn.Sequential(nn.Sequential(nn.Linear(100, 10, False)), nn.Linear(10, 10, False))\n"
    )

    def test_what_stays_live(self):
        for change, held in (
            ("pass", 4400),
            ("net = None", 0),
            ("net = net[1]", 400),
            ("net[0][0].weight = None", 400),
            ("del net[0][0].weight", 400),
            ("net[0][0].weight.data = torch.ones(5)", 420),
            ("net.half()", 2200),
            ("net[1].weight = net[0][0].weight", 4000),
            ("net[0].parent = net\nnet = net[0]", 4400),
            ("other = nn.Sequential(net[1])\nother(x.expand(10))\nnet = None", 400),
            ("net[1].kept = []\nx.clone()\nnet[1].kept.append(torch.ones(7))", 4428),
            ("net[1].kept = (1, (torch.ones(7),))", 4428),
            ("view = net[1].weight[0]\nnet = None", 400),
        ):
            with self.subTest(change):
                steps = f"{self.MAKE}x = x[:1]\ny = x.clone()\ndel y\n{change}\nx = x.repeat(9000)"
                self.assertEqual(self.peak(steps), 36000 + held)


class Reports(Models):
    def report(self, *words):
        return self.mullion("report", "a.yaml", *words).stdout

    def test_the_peak_adds_up_by_tensor_and_by_module(self):
        memory = self.layout("x = Net().eval()(x)", more="overhead: 1000\n")["memory"]
        peak = memory["at_peak"]
        self.assertEqual((peak["module"], peak["weight_bytes"]), ("Net.tail.1", WEIGHTS))
        self.assertEqual(
            [(t["variable"], t["function"], t["line"], t["bytes"]) for t in peak["tensors"]],
            [
                ("y", "Net.forward", 32, 16 * PLANE),
                (None, None, 32, 16 * PLANE),
                ("stem", "Net.forward", 27, 4 * PLANE),
            ],
        )
        modules = {row["module"]: row for row in peak["modules"]}
        self.assertEqual(modules["Net.first"]["tensor_bytes"], 4 * PLANE)
        self.assertEqual(modules["Net.first"]["peak_bytes"], 1000 + WEIGHTS + 7 * PLANE)
        total = sum(row["weight_bytes"] + row["tensor_bytes"] for row in modules.values())
        self.assertEqual(total + 3 * PLANE + 1000, memory["peak_bytes"])

    def test_the_peak_in_a_summarised_loop_adds_up(self):
        steps = (
            "net, canvas = Net().eval(), torch.zeros(1, 16, 8, 8000)\n"
            "for left in range(0, 8000, 8):\n"
            "    tile = net(x[..., left : left + 8])[:, :1].clone()\n"
            "    canvas[..., left : left + 8] = tile\n"
            "x = canvas"
        )
        memory = self.layout(steps, "[1, 3, 8, 8000]")["memory"]
        held = [(t["variable"], t["bytes"]) for t in memory["at_peak"]["tensors"]]
        self.assertIn(("tile", 4 * 64), held)
        total = sum(size for _, size in held) + WEIGHTS + memory["input_bytes"]
        self.assertEqual(total, memory["peak_bytes"])

    def test_the_del_that_it_names_lowers_the_peak(self):
        before = self.layout("x = Net().eval()(x)")["memory"]["peak_bytes"]
        self.assertRegex(self.report(), r"`del stem`.* at net.py:14, frees 16 KiB")
        after = self.layout("x = Net(drops=True).eval()(x)")["memory"]["peak_bytes"]
        self.assertEqual(before - after, 4 * PLANE)
        self.assertNotIn("to lower it", self.report())

    def test_no_del_is_named_for_what_is_read_again_or_held_twice(self):
        for rest in ("x = x.repeat(9, 1, 1, 1) + y", "z = [y]\nx = x.repeat(9, 1, 1, 1)"):
            self.spec("y = x * 2\n" + rest)
            self.assertNotIn("to lower it", self.report())

    def test_a_long_program_is_shown_by_line_unless_the_detail_is_asked_for(self):
        self.spec("x = Net().eval()(x)")
        for form in ("text", "markdown", "html"):
            with self.subTest(form):
                brief, full = (
                    self.report("--format", form),
                    self.report("--format", form, "--detail"),
                )
                self.assertIn("Level.forward (net.py)", brief)
                self.assertIn("return x + self.up(small)", brief)
                self.assertIn("allocator", brief)
                self.assertEqual(brief.count("self.up(small)") > 3, form == "html")
                self.assertGreaterEqual(full.count("layer(y)"), 31)

    def test_csv_has_the_steps_beside_the_chain(self):
        self.spec("y = x.flip(0)\nx = Net(levels=1).eval()(x)")
        rows = list(csv.DictReader(io.StringIO(self.report("--format", "csv"))))
        places = [(row["op"], row["function"], row["place"]) for row in rows]
        self.assertEqual(places[1], ("flip", "", "a.yaml:5"))
        self.assertIn(("conv_transpose2d", "Level.forward", "net.py:14"), places)
