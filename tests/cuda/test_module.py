"""The generated Python module with CUDA tensors: real ones, or else stand-ins over the shim."""

import contextlib
import importlib.util
import os
import pathlib
import shlex
import tempfile
import types
import unittest
from unittest import mock

from batch import MULLION, SHIM, run

try:
    import torch
except ImportError:
    raise unittest.SkipTest("needs PyTorch") from None

SPEC = """
name: tiles
params: {H: {min: 8, max: 70}, W: {min: 8, max: 70}}
input: {shape: [2, H, W], axes: [c, h, w]}
steps: ["x.unfold(1, 8, 4).unfold(2, 8, 4)", "x.permute(1, 2, 0, 3, 4).reshape(-1, 2, 8, 8)"]
stitch: hann
"""

# Takes nvcc's flags, and compiles for the shim.
FAKE_NVCC = """#!/bin/sh
for word; do
    shift
    case $word in -arch=sm_86|-Xcompiler) ;; *) set -- "$@" "$word" ;; esac
done
exec {} -x c++ "$@"
"""


class OnFakeGpu(torch.Tensor):
    @property
    def device(self):
        return torch.device("cuda", 1)


class Module(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = pathlib.Path(folder.name)
        self.enterContext(mock.patch.dict(os.environ, MULLION_CACHE=folder.name))
        self.to_gpu = torch.Tensor.cuda
        if not torch.cuda.is_available():
            self.pretend()
        self.x = torch.arange(2 * 20 * 28.0).reshape(2, 20, 28)

    def pretend(self):
        compiler = self.folder / "nvcc"
        compiler.write_text(FAKE_NVCC.format(shlex.join(map(str, SHIM))))
        compiler.chmod(0o755)
        os.environ["NVCC"] = str(compiler)
        self.to_gpu = lambda tensor: tensor.clone().as_subclass(OnFakeGpu)
        card = {torch.device("cuda", 1): (8, 6)}
        stream = {torch.device("cuda", 1): types.SimpleNamespace(cuda_stream=0)}
        self.enterContext(
            mock.patch.multiple(
                torch.cuda,
                get_device_capability=card.__getitem__,
                current_stream=stream.__getitem__,
                device=contextlib.nullcontext,
            )
        )

    def module(self, *flags):
        (self.folder / "tiles.yaml").write_text(SPEC)
        run(self.folder, MULLION, "gen", "tiles.yaml", "--python", "--small", *flags, "-o", ".")
        found = importlib.util.spec_from_file_location("tiles", self.folder / "tiles.py")
        module = importlib.util.module_from_spec(found)
        found.loader.exec_module(module)
        return module

    def assert_same(self, on_gpu, wanted, **tolerance):
        self.assertEqual(on_gpu.device.type, "cuda")
        torch.testing.assert_close(on_gpu.as_subclass(torch.Tensor).cpu(), wanted, **tolerance)

    def test_tensors_stay_on_their_device(self):
        tiles, x = self.module("--cuda"), self.to_gpu(self.x)
        wanted = self.x.unfold(1, 8, 4).unfold(2, 8, 4).permute(1, 2, 0, 3, 4).flatten(0, 1)
        self.assert_same(tiles.gather(x), wanted, rtol=0, atol=0)
        self.assert_same(tiles.gather_range(x, 5, 7), wanted[5:12], rtol=0, atol=0)
        summed = tiles.scatter_add(wanted, self.x.clone())
        self.assert_same(tiles.scatter_add(tiles.gather(x), self.to_gpu(self.x)), summed)
        image, uncovered = tiles.stitch(tiles.batches(x, 5))
        self.assert_same(image, self.x, rtol=1e-5, atol=0)
        self.assertEqual(uncovered, 0)

        with self.assertRaisesRegex(ValueError, "one device"):
            tiles.gather(x, out=wanted.clone())
        with self.assertRaisesRegex(ValueError, "one device"):
            tiles.stitch([self.to_gpu(wanted[:4]), wanted[4:]], tiles.sizes_of(x))
        with self.assertRaisesRegex(TypeError, "on the CPU"):
            list(tiles.stitch_bands(tiles.batches(x, 5)))

    def test_what_is_missing_is_named(self):
        with self.assertRaisesRegex(TypeError, "--cuda"):
            self.module().gather(self.to_gpu(self.x))
        os.environ["NVCC"] = str(self.folder / "absent")
        tiles = self.module("--cuda")
        with self.assertRaisesRegex(RuntimeError, "needs nvcc; set NVCC"):
            tiles.gather(self.to_gpu(self.x))
        self.assertEqual(tiles.gather(self.x).shape, (24, 2, 8, 8))

    @unittest.skipUnless(torch.cuda.is_available(), "needs a GPU")
    def test_a_graph_captures_it_from_the_current_stream(self):
        tiles, x = self.module("--cuda"), self.x.cuda()
        out, graph = tiles.gather(x), torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            tiles.gather(x, out)
        x.neg_()
        graph.replay()
        self.assert_same(out, tiles.gather(-self.x), rtol=0, atol=0)
