"""`mullion scan` on the files in scanned/ whose comments say what it should make of them."""

import re

from harness import ROOT
from test_scan import Scan

PAIRS, SETTINGS, FAULTY = (
    (ROOT / f"tests/cli/scanned/{name}.py").read_text() for name in ("pairs", "settings", "faulty")
)
CUT = "def cut(x):\n    n, c, h, w = x.shape\n    k = {side}\n{more}"
BLOCKS = "    return x.view(n, c, h // k, k, w // k, k).permute(0, 2, 4, 1, 3, 5)\n"


def marked(code, word):
    """The number of each line with such a comment, and the rest of that comment."""
    found = (re.search(f"# {word}: (.*)", line) for line in code.splitlines())
    return {number: match[1] for number, match in enumerate(found, 1) if match}


class Idioms(Scan):
    def test_pairs_are_proved_however_sizes_reach_the_inverse(self):
        functions = self.functions(PAIRS)
        self.assertEqual({f["status"] for f in functions.values()}, {"checked"})
        self.assertEqual(
            {name: f["inverse_of"] for name, f in functions.items() if "inverse_of" in f},
            {
                "reverse_with_state": "partition_with_state",
                "merge_grid": "split_grid",
                "merge_blocks": "split_blocks",
                "merge_cells": "split_cells",
                "join_volume": "cut_volume",
                "join_picture": "cut_picture",
                "depth_to_space": "space_to_depth",
                "Square.unpatchify": "Square.patchify",
                "Codec.unpack": "Codec.pack",
            },
        )

    def test_a_slip_in_each_pair_is_found(self):
        lines, slips = PAIRS.splitlines(), marked(PAIRS, "slip")
        for number, slip in slips.items():
            lines[number - 1] = lines[number - 1].replace(*slip.split(" -> "), 1)
        report = self.scan("\n".join(lines), status=1)
        starts = {f["line"]: f["name"] for f in report["functions"]}
        slipped = {starts[max(line for line in starts if line < number)] for number in slips}
        failed = {f["function"] for f in report["findings"] if f["rule"] == "expect-failed"}
        self.assertEqual((failed, len(failed)), (slipped, 8))

    def test_sizes_are_taken_from_wherever_the_file_states_them(self):
        functions = self.functions(SETTINGS).values()
        self.assertEqual([f["status"] for f in functions], ["checked"] * 38)
        self.assertEqual(
            [f["name"] for f in functions if "lines" in f], ["Decoder.forward", "Decoder.twice"]
        )
        accepts = {f["line"]: f["accepts"] for f in functions}
        for number, condition in marked(SETTINGS, "accepts").items():
            self.assertIn(condition, accepts[number])

    def test_only_what_rests_on_no_guess_is_found(self):
        findings = self.scan(FAULTY, status=1)["findings"]
        self.assertEqual(
            [(f["line"], f["rule"]) for f in findings], [*marked(FAULTY, "finds").items()]
        )

    def test_a_budget_counts_only_where_it_is_given_and_the_window_is_stated(self):
        code = "def cut(x{}):\n    b, t = x.shape\n    return x.repeat(1, 9**6).unfold(1, {}, 1)\n"
        self.assertEqual(
            self.found(code.format("", 2), "--budget", "1MB"), [("over-budget", "cut")]
        )
        self.assertEqual(
            self.scan(code.format(", size", "size"), "--budget", "1MB")["findings"], []
        )
        self.assertEqual(self.scan(code.format("", 2))["findings"], [])

    def test_a_size_may_come_from_the_project(self):
        self.write("sizes/__init__.py", "from .sides import *\n")
        self.write("sizes/sides.py", "SIDE = 11\n")
        for head in ("from sizes import SIDE\n", "from sizes import *\n"):
            functions = self.functions(head + CUT.format(side="SIDE", more=BLOCKS))
            self.assertIn("h % 11 == 0", functions["cut"]["accepts"])

    def test_init_writes_a_spec_that_runs_for_each(self):
        self.write("m.py", SETTINGS)
        names = "Columns.forward Embedding.forward one_listed from_options Decoder.twice tiles_at"
        for name in names.split():
            with self.subTest(name):
                spec = self.mullion("init", f"m.py::{name}", "-o", "-").stdout
                self.write("spec.yaml", spec)
                (layout,) = self.json("check", "spec.yaml", "--fail-on", "never")["layouts"]
                self.assertIsNotNone(layout["result"])
