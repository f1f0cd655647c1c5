"""The generated module gives the right result or raises: with odd files, processes and tensors."""

import importlib.util
import platform
import shutil
import sys
import unittest

from toolchain import CC, MULLION, BuildCase, accepted, needs_numpy

needs_torch = unittest.skipUnless(importlib.util.find_spec("torch"), "it needs PyTorch")

FRAME = """\
name: frame
params: {H: {min: 64, max: 512, default: 128}}
input: {shape: [H, 128, 3], axes: [h, w, c]}
steps:
  - window(0, 64, 64, edge='shift')
  - window(1, 64, 64, edge='shift')
  - x.permute(0, 1, 3, 4, 2).reshape(-1, 64, 64, 3)
stitch: true
"""
ROWS = "name: rows\ninput: {{shape: [{}]}}\nsteps: ['unfold(0, 4, 2)']"
COUNT = "import rows; print(rows.window_count())"

STITCHING = """
import numpy as np, pytest, frame

x = frame.example_input({"H": 100}, "numpy")
image, uncovered = frame.stitch(frame.batches(x, 2))
assert uncovered == 0 and image.tobytes() == x.tobytes()
outputs = list(frame.batches(x, 2))
assert frame.stitch(outputs, {"H": 100})[0].shape == (100, 128, 3)
with pytest.raises(ValueError, match="sizes_of"):
    frame.stitch(outputs)
for words, batches in [
    (r"shape .windows, 64, 64, 3.", [b.transpose(0, 3, 1, 2).copy() for b in outputs]),
    ("hold 2 of the 4", outputs[:1]),
    ("hold 0 of the 4", []),
    ("more than the 4", outputs * 2),
]:
    with pytest.raises(ValueError, match=words):
        frame.stitch(batches, {"H": 100})
    with pytest.raises(ValueError, match=words):
        list(frame.stitch_bands(batches, {"H": 100}))

assert [index[0] for index, _ in frame.stitch_bands(frame.batches(x, 1))] == [
    slice(0, 36), slice(36, 100)
]
with pytest.raises(ValueError, match="mask"):
    frame.gather(np.ma.masked_greater(x, 5))
assert (frame.gather(np.ma.array(x)) == frame.gather(x)).all()
"""

FORKING = """
import multiprocessing, rows

def total(_):
    return float(rows.gather(x)[-1].sum())

x = rows.example_input(library="numpy")
wanted = total(0)
with multiprocessing.get_context("fork").Pool(1) as pool:
    assert pool.map_async(total, [0]).get(timeout=30) == [wanted]
assert total(0) == wanted
"""

TENSORS = """
import pytest, torch, frame, rows
from torch._subclasses.fake_tensor import FakeTensorMode
from torch.autograd import forward_ad
from torch.fx.experimental.proxy_tensor import make_fx

x = torch.arange(10.0)
for size in (0, 39):
    freed = x.clone()
    freed.untyped_storage().resize_(size)
    with pytest.raises(ValueError, match="no memory"):
        rows.gather(freed)
with pytest.raises(ValueError, match="no memory"):
    rows.gather(torch._efficientzerotensor(10))
with pytest.raises(ValueError, match="no memory"):
    torch.func.functionalize(rows.gather)(torch.arange(12.0)[2:])
with FakeTensorMode(allow_non_fake_inputs=True):
    for given in (torch.ones(10), x):
        with pytest.raises(TypeError, match="plain tensor"):
            rows.gather(given)

def traced(t):
    return rows.gather(t)

for trace in (lambda: torch.jit.trace(traced, x), lambda: make_fx(traced)(x)):
    with pytest.raises(RuntimeError, match="cannot be traced"):
        trace()
with forward_ad.dual_level(), pytest.raises(ValueError, match="tangent"):
    rows.gather(forward_ad.make_dual(x, x))

windows = x.unfold(0, 4, 2).clone()
for saved, write in [
    (torch.zeros(4, 4), lambda t: rows.gather(x, out=t)),
    (torch.zeros(10), lambda t: rows.scatter_add(windows, t)),
]:
    loss = (torch.ones((), requires_grad=True) * saved).sum()
    write(saved)
    with pytest.raises(RuntimeError, match="inplace"):
        loss.backward()
with torch.inference_mode():
    assert rows.gather(x.clone()).equal(windows)

x = frame.example_input({"H": 100})
image = torch.empty_like(x)
for index, finished in frame.stitch_bands(frame.batches(x, 3)):
    image[index] = finished
assert image.equal(x)
"""


class Guards(BuildCase):
    def run_python(self, code, flags="-O0", compiler=CC):
        settings = {"MULLION_CACHE": "cache", "MULLION_CFLAGS": flags, "CC": " ".join(compiler)}
        return self.attempt(sys.executable, "-B", "-c", code, OMP_NUM_THREADS="2", **settings)

    def python(self, code, **options):
        done = self.run_python(code, **options)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    def test_c_from_another_run_is_refused(self):
        self.generate(ROWS.format(1000), into="other")
        for name in ("rows.c", "rows.h"):
            self.generate(ROWS.format(10), options=["--python"])
            shutil.copy(self.folder / "other" / name, self.folder)
            self.assertRegex(self.run_python(COUNT).stderr, f"{name} and rows.py come from diff")

    def test_gen_sees_a_module_that_it_leaves_behind(self):
        gen = (MULLION, "gen", "spec.yaml", "-o", ".")
        self.generate(ROWS.format(10), options=["--python"])
        self.succeed(*gen, "--check")
        (self.folder / "spec.yaml").write_text(ROWS.format(1000))
        self.assertIn("rows.py does not fit the new C", self.attempt(*gen).stderr)
        done = self.attempt(*gen, "--check")
        self.assertEqual(done.returncode, 1)
        self.assertRegex(done.stdout, "rows.py is from another run\n.*with --python")
        self.succeed(*gen, "--python")
        self.succeed(*gen, "--check")
        source = self.folder / "rows.c"
        source.write_bytes(source.read_bytes().replace(b"\n", b"\r\n"))
        self.assertEqual(self.python(COUNT), "499\n")

    def test_a_damaged_build_is_made_again(self):
        self.generate(ROWS.format(10), options=["--python"])
        self.python(COUNT)
        (library,) = (self.folder / "cache").iterdir()
        library.write_bytes(library.read_bytes()[:5000])
        self.assertEqual(self.python(COUNT), "4\n")

    @unittest.skipUnless(platform.machine() == "x86_64", "it names x86 processors")
    def test_a_native_build_is_kept_for_its_processor_alone(self):
        self.generate(ROWS.format(10), options=["--python"])
        for processor, builds in [("core2", 1), ("x86-64", 2), ("core2", 2)]:
            (self.folder / "cc").write_text(f'exec {" ".join(CC)} "$@" -march={processor}')
            self.python(COUNT, flags="-march=native", compiler=["sh", "cc"])
            self.assertEqual(len(list((self.folder / "cache").iterdir())), builds)

    def test_names_that_python_needs_are_refused(self):
        for name in ("queue", "glob", "logging", "_thread", "sympy"):
            (self.folder / "a.yaml").write_text(ROWS.format(10).replace("rows", name))
            done = self.attempt(MULLION, "gen", "a.yaml", "-o", ".", "--python")
            self.assertIn("hide the Python module", done.stderr)
        self.generate(ROWS.format(10).replace("rows", "wave"), options=["--python"])
        self.assertEqual(self.python(COUNT.replace("rows", "wave")), "4\n")

    @needs_numpy
    def test_stitching_takes_only_its_own_batches(self):
        self.generate(FRAME, options=["--python"])
        self.python(STITCHING)

    @needs_numpy
    def test_a_forked_worker_gathers_after_its_parent(self):
        self.generate(ROWS.format(1 << 21), options=["--python"])
        # Conda's Python would find LLVM's library under GNU's name, and that one survives a fork.
        gnu = self.succeed(*CC, "-print-file-name=libgomp.so.1").strip()
        start = f"import ctypes; ctypes.CDLL({gnu!r})" if "/" in gnu else ""
        self.python(start + FORKING, flags=" ".join(["-O0", *accepted("-fopenmp")]))

    @needs_numpy
    @needs_torch
    def test_what_pytorch_tracks_is_kept_or_refused(self):
        self.generate(ROWS.format(10), FRAME, options=["--python"])
        self.python(TENSORS)
