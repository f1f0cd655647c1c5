"""Specs, a configuration and a report of version 0.1.0 still open, and mean the same."""

import json

from harness import ROOT, Case

RELEASED = ROOT / "tests/cli/released"
WORDING = {"message", "label", "help", "summary"}


class Released(Case):
    def assert_keeps(self, new, old, where):
        """Fields may be added, and texts reworded."""
        if isinstance(old, dict):
            for key in old.keys() - WORDING:
                self.assert_keeps(new[key], old[key], f"{where}.{key}")
        elif isinstance(old, list):
            self.assertEqual(len(new), len(old), where)
            for number, item in enumerate(old):
                self.assert_keeps(new[number], item, f"{where}[{number}]")
        else:
            self.assertEqual(new, old, where)

    def test_the_report_keeps_every_field(self):
        old = json.loads((RELEASED / "report.json").read_text())
        self.assertEqual(len(old["layouts"]), 7)
        self.assert_keeps(self.json("report", "specs", cwd=RELEASED), old, "report")

    def test_the_old_report_can_be_compared_with(self):
        report = self.json(
            "report", "specs", "--against=report.json", "--max-growth=0%", cwd=RELEASED
        )
        for memory in (layout["memory"] for layout in report["layouts"]):
            self.assertEqual(memory["previous_peak_bytes"], memory["worst"]["peak_bytes"])
