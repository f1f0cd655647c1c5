"""The tuned loops of scatter_add and stitching, each held against its generated tests."""

import array
import ctypes
import platform
import random
import re
import shutil
import unittest

from toolchain import HERE, MULLION, BuildCase, Layout, accepted

FREE = "params: {R: {min: 1, max: 70, default: 37}, C: {min: 1, max: 600, default: 131}}\n"
PATCHES = "F.pad(x, (1, 1, 1, 1), mode='reflect').unfold(1, 3, 1).unfold(2, 3, 1)"
SCATTERS = {  # the input, the steps, and what the code must have
    "transposed": (FREE + "input: {shape: [R, C]}", "t()", "add_transposed"),
    "wide": ("input: {shape: [21, 1030], dtype: int64}", "t()", "add_transposed"),
    "tall": ("input: {shape: [531, 533]}", "t()", "add_transposed"),
    "clamped": (
        "input: {shape: [70, 301], dtype: float64}",
        "F.pad(x.t(), (0, 8), mode='replicate').unfold(1, 16, 8)",
        "stage_rows",
    ),
    "turned": ("input: {shape: [300, 301, 3]}", "transpose(0, 1).flip(1)", "from_ahead2"),
    "three_planes": ("input: {shape: [3, 5, 531], dtype: int32}", "movedim(0, 2)", "stage_rows"),
    "rows": ("input: {shape: [5, 40, 150]}", f"{PATCHES}.permute(1, 2, 0, 3, 4)", "stage_rows"),
    "pixels": ("input: {shape: [20, 41, 3]}", "unfold(0, 4, 2).unfold(1, 19, 11)", "lane"),
}


class WayBack(BuildCase):
    def generate_scatter(self, name, only="scatter_add"):
        given, steps, _ = SCATTERS[name]
        self.generate(f'name: {name}\n{given}\nsteps: ["{steps}"]', options=["--only", only])

    def test_each_kind_of_scatter(self):
        for name, (*_, sign) in SCATTERS.items():
            self.generate_scatter(name)
            self.assertIn(sign, (self.folder / f"{name}.c").read_text())
            output = self.succeed(self.build(name, f"{name}.c", f"{name}_test.c"))
            self.assertIn("OK ] scatter_add_is_the_adjoint", output)

    @unittest.skipUnless(accepted("-fopenmp"), "the compiler has no OpenMP")
    def test_sums_are_the_same_on_any_number_of_threads(self):
        names = ("rows", "tall")
        for name in names:
            self.generate_scatter(name, only="scatter_add,src_len,dst_len")
        library, generator = self.load("-O1", "-fopenmp"), random.Random(1)
        for name in names:
            layout, sums = Layout(library, name), set()
            length = layout.length("dst_len")
            self.assertGreaterEqual(length, 1 << 18, "too few to share among threads")
            windows = array.array("f", (generator.random() for _ in range(length)))
            for threads in (1, 3):
                library.omp_set_num_threads(ctypes.c_int(threads))
                image = array.array("f", [0]) * layout.length("src_len")
                layout.check("scatter_add", windows, image)
                sums.add(image.tobytes())
            self.assertEqual(len(sums), 1, name)

    @unittest.skipUnless(
        platform.machine() == "x86_64" and shutil.which("qemu-x86_64"), "needs qemu-user on x86-64"
    )
    def test_each_processor_gets_loops_that_it_can_run(self):
        stitched = (HERE / "layouts/stitched.yaml", "--match", "half_logits")
        self.succeed(MULLION, "gen", *stitched, "--only", "stitch", "-o", ".")
        self.generate_scatter("wide")
        for name, function in [("half_logits", "add_tiles"), ("wide", "add_windows")]:
            program = self.build(name, "-fno-sanitize=all", f"{name}.c", f"{name}_test.c")
            for processor, version in [("Haswell", "avx2"), ("qemu64", "base")]:
                self.succeed("qemu-x86_64", "-cpu", processor, "-d", "in_asm", "-D", "log", program)
                log = (self.folder / "log").read_text()
                self.assertEqual(set(re.findall(f"{function}_(avx2|base)", log)), {version})

    def test_the_benchmark_times_both(self):
        (self.folder / "a.yaml").write_text(
            "input: {shape: [2, 40]}\nsteps: ['unfold(1, 8, 4)']\nstitch: hann"
        )
        (line,) = self.succeed(MULLION, "bench", "a.yaml", "--scatter", "--plain").splitlines()
        self.assertRegex(line, r"^name=a ok=1 .* stitch_ratio=[\d.]+ .* scatter_add_ratio=[\d.]+$")
