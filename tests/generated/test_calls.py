"""The generated functions, called as a program would call them."""

import array
import ctypes
import random
import shutil
import struct
import unittest

from toolchain import CXX, STRICT, BuildCase, Layout, accepted

BAD_SIZES = 4


def spec(name, shape, dtype, *steps):
    return f"name: {name}\ninput: {{shape: {shape}, dtype: {dtype}}}\nsteps: {list(steps)}\n"


def single(number):
    return struct.unpack("f", struct.pack("f", number))[0]


def half_bits(number):
    try:
        return struct.unpack("H", struct.pack("e", number))[0]
    except OverflowError:
        return 0xFC00 if number < 0 else 0x7C00


class Values(BuildCase):
    def test_float16_rounds_as_ieee_says(self):
        finite = [bits for bits in range(1 << 16) if bits & 0x7FFF <= 0x7C00]
        exact = [struct.unpack("e", struct.pack("H", bits))[0] for bits in finite]
        ties = [(a + b) / 2 for a, b in zip(exact[:0x7BFF], exact[1:])] + [65520.0]
        near = array.array("f", [t * f for t in ties for f in (1, -1, 1 + 2**-23, 1 - 2**-23)])
        self.generate(
            spec("widen", [len(finite)], "float16", "float()"),
            spec("narrow", [len(near)], "float32", "half()"),
        )
        library = self.load("-O2")
        widened = Layout(library, "widen").gather(array.array("H", finite), "f")
        self.assertEqual(widened.tobytes(), array.array("f", exact).tobytes())
        narrowed = Layout(library, "narrow").gather(near, "H")
        self.assertTrue(narrowed == array.array("H", map(half_bits, near)))

    def test_a_multiply_is_not_fused_with_an_add(self):
        source = array.array("f", [single(i / 997) for i in range(1000)])
        self.generate(spec("affine", [1000], "float32", "x * 1.7 + 0.3"))
        library = self.load("-O3", *accepted("-march=native"))
        wanted = [single(single(x * single(1.7)) + single(0.3)) for x in source]
        self.assertEqual(list(Layout(library, "affine").gather(source)), wanted)

    @unittest.skipUnless(accepted("-fsanitize=bool"), "needs UBSan")
    def test_the_gaps_of_a_pitched_mask_are_not_taken_for_bools(self):
        steps = ["F.pad(x, (1, 1))", "unfold(1, 3, 1)", "float()"]
        self.generate(spec("mask", [64, 40], "bool, strides: [48, 1]", *steps))
        (self.folder / "main.c").write_text("""
            #include <string.h>
            #include "mask.h"
            int main(void) {
                static bool src[mask_SRC_LEN];
                static float dst[mask_DST_LEN];
                memset(src, 0xAA, sizeof src);
                for (int row = 0; row < 64; row++) {
                    memset(src + 48 * row, 1, 40);
                }
                return mask_gather(src, mask_SRC_LEN, dst, mask_DST_LEN) || dst[120] || !dst[121];
            }
        """)
        flags = ["-fsanitize=bool", "-fno-sanitize-recover=all"]
        self.succeed(self.build("run", *flags, "main.c", "mask.c"))

    def test_bytes_recorded_from_pytorch(self):
        cases = [  # dtype, step, then input and output as (type code, elements)
            ("uint8", "x - 300", ("B", [0, 50]), ("B", [212, 6])),
            ("int32", "x * -3", ("i", [2**31 - 1, 5]), ("i", [-(2**31) + 3, -15])),
            ("int64", "7 - x", ("q", [-(2**63), 9]), ("q", [-(2**63) + 7, -2])),
            ("bool", "x * True + False", ("B", [0, 1]), ("B", [0, 1])),
            ("float32", "to(torch.uint8)", ("f", [-1.5, 300.7]), ("B", [255, 44])),
            ("float32", "int()", ("f", [3e9, -2.9]), ("i", [-(2**31), -2])),
            ("float64", "to(torch.uint64)", ("d", [1e19, 2.5]), ("Q", [10**19, 2])),
            ("float32", "to(torch.uint32)", ("f", [3e9, -1.5]), ("I", [3 * 10**9, 2**32 - 1])),
            ("float32", "(x.to(torch.cfloat) * 3 + 1).int()", ("f", [2, -6]), ("i", [7, -17])),
            ("float32", "(8 / x.to(torch.cfloat)).float()", ("f", [2, -4]), ("f", [4, -2])),
            (
                "float32",
                "x.to(torch.cfloat).to(torch.cdouble).bool()",
                ("f", [0, 6]),
                ("B", [0, 1]),
            ),
            ("int64", "torch.tensor([3, 5]) - x", ("q", [1, 9]), ("q", [2, -4])),
            ("int16", "F.pad(x, (1, 0), value=-2.7)", ("h", [1, 9]), ("h", [-2, 1, 9])),
            ("bool", "F.pad(x, (1, 0), value=0.5)", ("B", [0, 1]), ("B", [1, 0, 1])),
            (
                "float16",
                "x * torch.tensor(0.1237)",
                ("H", [0x4200, 0x4700]),
                ("H", [0x35F0, 0x3AED]),
            ),
            ("float32", "bool()", ("f", [-0.0, 1e-40]), ("B", [0, 1])),
            ("float32", "bfloat16()", ("f", [1 + 2**-8, 1 + 3 * 2**-8]), ("H", [0x3F80, 0x3F82])),
            ("float64", "half()", ("d", [1 + 2**-11 + 2**-40, 2]), ("H", [0x3C00, 0x4000])),
            ("float16", "x * 0.1237", ("H", [0x4200, 0x4700]), ("H", [0x35F0, 0x3AED])),
            ("float16", "x + 0.1237", ("H", [0x2C00, 0x4700]), ("H", [0x31F6, 0x4720])),
            ("float32", "2.5 / x", ("f", [3, 7]), ("f", [0.8333333730697632, 0.3571428656578064])),
            ("float32", "(x.to(torch.cfloat) / 4).double()", ("f", [2, 6]), ("d", [0.5, 1.5])),
            ("float32", "(x.to(torch.cdouble) - 1).float()", ("f", [2, 6]), ("f", [1, 5])),
        ]
        self.generate(*(spec(f"v{i}", [2], case[0], case[1]) for i, case in enumerate(cases)))
        library = self.load()
        for i, (_, step, given, wanted) in enumerate(cases):
            got = Layout(library, f"v{i}").gather(array.array(*given), wanted[0])
            self.assertEqual(got, array.array(*wanted), step)


class Calls(BuildCase):
    def test_origins_lie_outside_in_padding(self):
        steps = ["F.pad(x, (2, 2, 1, 1), mode='reflect')", "window(1, 4, 4, edge='shift')"]
        steps += ["unfold(2, 5, 5)", "permute(1, 2, 0, 3, 4)", "flatten(0, 1)"]
        self.generate(spec("tiles", [3, 9, 11], "float32", *steps))
        layout = Layout(self.load(), "tiles")
        origins = [layout.origin(window) for window in range(layout.length("window_count"))]
        self.assertEqual(origins, [[0, y, x] for y in (-1, 3, 6) for x in (-2, 3, 8)])

    def test_sizes_that_would_overflow_are_refused(self):
        params = ", ".join(f"{name}: {{min: 1, max: 4294967296}}" for name in "ABC")
        self.generate(
            f"name: vast\nparams: {{{params}}}\nassume: [A * B * C <= 1000000]\n"
            "input: {shape: [A, B, C]}\nsteps: [clone]"
        )
        library = self.load()
        self.assertEqual(Layout(library, "vast", 100, 100, 100).length("dst_len"), 10**6)
        for sizes in [(100, 100, 101), (2**32, 2**32, 1), (2**32, 2**31, 3), (0, 1, 1)]:
            self.assertEqual(Layout(library, "vast", *sizes).call("validate"), BAD_SIZES)
            self.assertEqual(Layout(library, "vast", *sizes).call("dst_shape", None), -1)

    def test_a_size_that_is_set_is_a_constant(self):
        self.generate(
            "name: part\nparams: {N: [1, 2, 4], T: {min: 3, max: 9}, k: {min: 3, max: 3}}\n"
            "input: {shape: [N, T]}\nsteps: ['unfold(1, k, 1)']",
            options=["--set", "N=2"],
        )
        library = self.load()
        self.assertEqual(Layout(library, "part", 7, 3).shape("dst_shape"), [2, 5, 3])
        self.assertEqual(Layout(library, "part", 7, 4).call("validate"), BAD_SIZES)

    def test_scatter_add_gives_the_same_sums_on_any_number_of_threads(self):
        if not accepted("-fopenmp"):
            self.skipTest("the compiler has no OpenMP")
        self.generate(spec("columns", [1, 1, 150, 140], "float32", "F.unfold(x, 5, padding=2)"))
        library = self.load("-O1", "-fopenmp")
        layout, generator, sums = Layout(library, "columns"), random.Random(1), set()
        windows = array.array("f", (generator.random() for _ in range(layout.length("dst_len"))))
        for threads in (1, 2, 3, 7):
            library.omp_set_num_threads(ctypes.c_int(threads))
            image = array.array("f", [0]) * layout.length("src_len")
            layout.check("scatter_add", windows, image)
            sums.add(image.tobytes())
        self.assertEqual(len(sums), 1)
        self.assertIn("omp parallel for if (bands", (self.folder / "columns.c").read_text())


class Names(BuildCase):
    def test_text_from_a_spec_stays_text(self):
        self.generate(
            'name: int\ndescription: "*/ #error a /* ??/\\n#error b \\\\\\n\\e[2J \\u202e %s $ @"\n'
            "params: {errno: [4, 5], NULL_: [1, 2], new: [1, 2], EOF: [1, 2], linux: [1, 2]}\n"
            "input:\n  shape: [errno, NULL_ + new, EOF + linux, 6, 2]\n"
            '  axes: [windows, "*/ src", memcpy, int_min, "9"]\n'
            "steps: ['unfold(3, 3, 1)', 'unfold(0, 2, 1)']",
            spec("int_src", [4], "float32", "unfold(0, 2, 1)"),
            spec("F", [4], "float32", "unfold(0, 2, 1)"),
            file="a *\n??\\.yaml",
        )
        self.assertEqual(Layout(self.load(), "int", 4, 1, 1, 1, 1).length("src_len"), 192)
        self.succeed(self.build("run", "-O0", "int.c", "int_test.c"))
        for path in self.folder.glob("int*.[ch]"):
            self.assertRegex(path.read_text(), r"\A[ -~\n]*\Z")

    @unittest.skipUnless(shutil.which(CXX[0]), "there is no C++ compiler")
    def test_the_header_serves_cpp(self):
        self.generate(
            "name: waves\nparams: {template: [4, 8]}\nstitch: hann\n"
            "input: {shape: [template], dtype: complex64}\nsteps: ['unfold(0, 2, 2)']"
        )
        (self.folder / "main.cpp").write_text(
            '#include "waves.h"\n'
            "int main() {\n"
            "    const waves_sizes sizes = {4};\n"
            "    std::complex<float> src[4] = {{1, 2}, {3, 4}, {5, 6}, {7, 8}}, dst[4];\n"
            "    return waves_gather(&sizes, src, 4, dst, 4) || dst[3] != src[3];\n"
            "}\n"
        )
        self.load()
        self.succeed(*CXX, "-std=c++11", *STRICT, "main.cpp", self.folder / "all.so", "-o", "main")
        self.succeed(self.folder / "main")
