"""The layouts under specs/ are what their comments say."""

import re
import shutil

from harness import ROOT, Case

SPECS = ROOT / "specs"
MISTAKES = SPECS / "mistakes"
FIXABLE = [
    "cast-overflow",
    "discarded-result",
    "dropped-edge",
    "empty-slice",
    "gap",
    "redundant-copy",
    "scrambled-axes",
    "storage-retained",
    "transposed-window",
    "unused-allow",
    "view-fails",
    "window-of-window",
    "window-too-large",
]


class Specs(Case):
    def test_the_layouts_worth_copying_have_no_finding(self):
        paths = sorted(SPECS.glob("*.yaml"))
        self.assertGreaterEqual(len(paths), 15)
        self.assertEqual(self.rules(*paths), [])

    def test_each_rule_has_a_mistake_that_shows_it(self):
        table = (ROOT / "analyzer/rules/rule.h").read_text()
        names = set(re.findall(r"\bX\(([A-Z_]+)\)", table)) - {"NAME"}
        self.assertGreaterEqual(len(names), 27)
        for rule in sorted(name.lower().replace("_", "-") for name in names):
            with self.subTest(rule):
                self.assertIn(rule, self.rules(MISTAKES / f"{rule}.yaml", status=None))

    def test_fixes_mend_the_mistakes_and_keep_their_comments(self):
        for rule in FIXABLE:
            with self.subTest(rule):
                path = shutil.copy(MISTAKES / f"{rule}.yaml", self.folder)
                comment = self.read(path).splitlines()[0]
                self.mullion("check", path, "--fix", "--unsafe-fixes", status=None)
                self.assertNotIn(rule, self.rules(path, status=None))
                self.assertEqual(self.read(path).splitlines()[0], comment)

    def test_the_swapped_reverse_passes_on_squares_alone(self):
        path = MISTAKES / "swapped_reverse.yaml"
        self.assertEqual(self.rules(path, status=1), ["scrambled-axes", "expect-failed"])
        self.assertEqual(self.rules(path, "--set", "H=56", "--set", "W=56"), [])

    def test_the_tiler_passes_where_its_tiles_end_at_the_edge(self):
        path = MISTAKES / "tiler.yaml"
        self.assertEqual(self.rules(path, status=1), ["zero-divisor", "uncovered"])
        for side in (512, 960, 1408):
            self.assertEqual(self.rules(path, "--set", f"H={side}", "--set", f"W={side}"), [])
