"""Runs the code that Mullion has checked or changed, under the real libraries."""

import json
import os
import pathlib
import subprocess
import tempfile
import unittest

import numpy as np

try:
    import torch
except ImportError:
    torch = None

ROOT = pathlib.Path(__file__).resolve().parents[2]
MULLION = os.environ.get("MULLION", str(ROOT / "build/mullion"))
needs_torch = unittest.skipUnless(torch, "needs PyTorch: run `make test-torch`")


def make_input(library, shape, dtype="float32"):
    """The same values each time. Their sums depend on the order in which they are added."""
    array = (np.random.default_rng(0).random(shape) * 255).astype(dtype)
    return array if library == "numpy" else torch.from_numpy(array)


class Case(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = pathlib.Path(scratch.name)

    def mullion(self, *words):
        return subprocess.run([MULLION, *words], cwd=self.folder, capture_output=True, text=True)

    def findings(self, *words):
        done = self.mullion("check", *words, "--format", "json")
        self.assertIn(done.returncode, (0, 1), done.stderr)
        return [
            each for layout in json.loads(done.stdout)["layouts"] for each in layout["findings"]
        ]
