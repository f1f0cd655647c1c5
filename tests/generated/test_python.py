"""The module that `gen --python` writes."""

import ast
import sys

from toolchain import CC, HERE, MULLION, BuildCase, needs_numpy

PATCHES = (
    "name: patches\nparams: {H: {min: 4, max: 40}, W: {min: 4, max: 40}, k: [2, 4]}\n"
    "input: {shape: [H, 2 * W + 1], library: numpy}\n"
    "steps: ['sliding_window_view(x, (k, k), (0, 1))']"
)
USE = """
import numpy as np, pytest, patches
from numpy.lib.stride_tricks import sliding_window_view

x = np.arange(54, dtype="float32").reshape(6, 9)
assert patches.sizes_of(x, {"k": 2}) == {"H": 6, "W": 4, "k": 2}
assert (patches.gather(x, sizes={"k": 2}) == sliding_window_view(x, (2, 2))).all()
assert patches.gather_range(x, 9, 1, sizes={"k": 2}).tolist() == [[[10, 11], [19, 20]]]
assert patches.origin(9, {"H": 6, "W": 4, "k": 2}) == (1, 1)
for error, words, call in [
    (ValueError, "k has no default", lambda: patches.gather(x)),
    (ValueError, "does not allow", lambda: patches.gather(x, sizes={"k": 3})),
    (ValueError, "does not allow", lambda: patches.gather(x, sizes={"k": 2**64 + 2})),
    (ValueError, "no size 'K'", lambda: patches.gather(x, sizes={"K": 2})),
    (ValueError, "strides", lambda: patches.gather(np.asfortranarray(x), sizes={"k": 2})),
    (TypeError, "float32, not >f4", lambda: patches.gather(x.astype(">f4"), sizes={"k": 2})),
    (TypeError, "not list", lambda: patches.gather([1.0])),
    (IndexError, "40 windows", lambda: patches.gather_range(x, 39, 2, sizes={"k": 2})),
]:
    with pytest.raises(error, match=words):
        call()

patches.assert_matches(lambda x, k: sliding_window_view(x, (k, k)))
message = r"result.0, 0, 0, 1. .*from input.1, 0..*should be .*from input.0, 1."
with pytest.raises(AssertionError, match=message):
    patches.assert_matches(
        lambda x: sliding_window_view(x, (2, 2)).swapaxes(2, 3), {"H": 5, "W": 4, "k": 2}
    )
"""


class Modules(BuildCase):
    def python(self, *arguments):
        return self.succeed(
            sys.executable, *arguments, MULLION_CACHE="cache", MULLION_CFLAGS="-O0", CC=" ".join(CC)
        )

    def test_every_module_is_python(self):
        self.succeed(MULLION, "gen", HERE / "layouts", "--python", "-o", ".")
        self.generate(PATCHES, options=["--python"], file='coding=utf-16 """\nraise.yaml')
        paths = list(self.folder.glob("*.py"))
        self.assertGreaterEqual(len(paths), 42)
        for path in paths:
            self.assertIsInstance(ast.parse(path.read_bytes()).body[0], ast.Expr, path.name)
        self.assertEqual(
            self.python("-c", "import patches as p; print(p.SIZES)"), "['H', 'W', 'k']\n"
        )

    def test_the_kernel_is_built_once(self):
        self.generate(PATCHES, options=["--python"])
        ask = "import patches; print(patches.dst_shape({'H': 6, 'W': 4, 'k': 2}))"
        self.assertEqual(self.python("-c", ask), "(5, 8, 2, 2)\n")
        (library,) = (self.folder / "cache").iterdir()
        built = library.stat()
        self.python("-c", ask)
        self.assertEqual(library.stat().st_ino, built.st_ino)

    @needs_numpy
    def test_arrays_are_checked(self):
        self.generate(PATCHES, options=["--python"])
        self.python("-c", USE)

    @needs_numpy
    def test_the_generated_tests_pass(self):
        self.succeed(MULLION, "gen", HERE / "layouts", "--python", "-o", ".")
        self.assertRegex(self.python("-m", "pytest", "-q"), r"\d{3} passed")
