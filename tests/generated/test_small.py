"""`gen --small` and `gen --only`: what a firmware build takes."""

import re
import shutil
import unittest

from toolchain import CC, CFLAGS, CXX, HERE, MULLION, STRICT, BuildCase

FRAME = """
name: frame
params: {H: {min: 32, max: 1080}, W: {min: 32, max: 1920}}
input: {shape: [H, W, 3], axes: [h, w, c], dtype: uint8}
steps:
  - permute(2, 0, 1)
  - window(1, 32, 24, edge='pad')
  - window(2, 32, 24, edge='pad')
  - (x / 255 - torch.tensor([0.485, 0.456, 0.406]).view(3, 1, 1, 1, 1)) / 0.226
  - x.permute(1, 2, 0, 3, 4).reshape(-1, 3, 32, 32)
"""
QUANTISED = """
name: quantised
input: {shape: [9, 12], dtype: float16}
steps: ["F.pad(x, (1, 1), value=float('inf'))", float(), "(x * 3).round().clamp(-9, 9).char()"]
"""
PAST_32_BITS = """
name: past_32_bits
input: {shape: [300, 40], dtype: uint8}
steps: ["x[None].expand(1000000, -1, -1).unfold(2, 8, 4)"]
"""
GRID = "name: grid\ninput: {shape: [2, 12, 12]}\nsteps: ['unfold(1, 6, 3)', 'unfold(2, 6, 3)']\n"
CORTEX_M = [
    ["arm-none-eabi-gcc", "-mcpu=cortex-m0plus", "-mthumb", "-Os"],
    ["arm-none-eabi-gcc", "-mcpu=cortex-m7", "-mthumb", "-mfloat-abi=hard", "-O2"],
    # To clang, a complex type in a freestanding program is an extension.
    ["clang", "--target=thumbv7em-none-eabi", "-mcpu=cortex-m4", "-Oz", "-Wno-pedantic"],
]
LIMIT = "-DTEST_MAX_BYTES=(1 << 20)"


class Small(BuildCase):
    def generate_all(self, *options):
        self.generate(FRAME, QUANTISED, PAST_32_BITS, options=["--small"])
        self.succeed(MULLION, "gen", HERE / "layouts", "--small", *options, "-o", ".")
        return self.join_sources()

    def test_their_own_tests_pass(self):
        for name in self.generate_all():
            self.succeed(*CC, "-std=c11", *STRICT, *CFLAGS, "-c", f"{name}.c")
            # The tests are those of tuned code, which test_own_tests compiles with optimisation.
            tests = ["-O0", "-DTEST_MAX_BYTES=(16 << 20)", f"{name}_test.c"]
            program = self.build(name, *tests, f"{name}.o")
            self.assertRegex(self.succeed(program), r"OK \] result_matches_the_reference", name)

    def test_a_lone_gather_is_short_and_plain(self):
        self.generate(FRAME, options=["--small", "--only", "gather"])
        code = (self.folder / "frame.c").read_text()
        self.assertLessEqual(code.count("\n"), 150)
        self.assertEqual(re.findall(r"#include (\S+)", code), ['"frame.h"'])
        stack = re.search(r"STACK_BYTES (\d+)", (self.folder / "frame.h").read_text())
        self.assertLessEqual(int(stack[1]), 512)

    @unittest.skipUnless(shutil.which(CXX[0]), "needs a C++ compiler")
    def test_it_is_cpp_too(self):
        self.generate_all()
        self.succeed(*CXX, "-std=c++17", *STRICT, "-x", "c++", "-fsyntax-only", "all.c")

    def test_it_builds_for_a_cortex_m_without_a_c_library(self):
        compilers = [compiler for compiler in CORTEX_M if shutil.which(compiler[0])]
        if not compilers:
            self.skipTest("needs arm-none-eabi-gcc or clang")
        self.generate_all()
        for compiler in compilers:
            own_headers = self.succeed(*compiler, "-print-file-name=include").strip()
            bare = ["-ffreestanding", "-nostdinc", "-isystem", own_headers]
            self.succeed(compiler[0], "-std=c11", *STRICT, *compiler[1:], *bare, "-c", "all.c")

    @unittest.skipUnless(
        shutil.which("arm-linux-gnueabihf-gcc") and shutil.which("qemu-arm"),
        "needs a compiler for 32-bit Arm, and qemu-user",
    )
    def test_it_runs_right_with_32_bits(self):
        self.generate_all()
        compiler = ["arm-linux-gnueabihf-gcc", "-std=c11", "-O1", "-static", "-I", HERE / "bare"]
        names = "frame quantised every_padding free_tiles past_32_bits vast_ranges"
        for name in names.split():
            self.succeed(*compiler, LIMIT, f"{name}.c", f"{name}_test.c", "-lm", "-o", name)
            self.assertIn("OK ] ranges_match_the_reference", self.succeed("qemu-arm", name), name)


class Only(BuildCase):
    def functions(self, name):
        """Those that are declared, which must be those that are defined."""
        header = (self.folder / f"{name}.h").read_text()
        declared = set(re.findall(rf"^\w.*\b{name}_(\w+)\(", header, re.MULTILINE))
        self.succeed(*CC, "-std=c11", *STRICT, "-c", f"{name}.c")
        defined = re.findall(rf" T _?{name}_(\w+)", self.succeed("nm", f"{name}.o"))
        self.assertEqual(declared, set(defined))
        return declared

    def test_each_function_stands_alone_with_its_tests(self):
        for only in ("gather", "gather_range", "origin", "scatter_add", "dst_shape", "strerror"):
            with self.subTest(only):
                self.generate(GRID, options=["--only", only])
                self.assertEqual(self.functions("grid"), {only})
                self.assertIn("OK ]", self.succeed(self.build("run", "grid.o", "grid_test.c")))

    def test_free_sizes_bring_the_lengths_along(self):
        self.generate(FRAME, options=["--only", "gather,origin", "--small"])
        self.assertEqual(self.functions("frame"), {"gather", "origin", "src_len", "dst_len"})
        self.succeed(self.build("run", LIMIT, "frame.o", "frame_test.c"))

    def test_the_spec_can_say_it_and_a_flag_overrides_the_list(self):
        self.generate(GRID, options=["--small", "--only", "gather"], into="flags")
        self.generate(GRID + "gen: {only: gather, small: true}\n")
        for file in ("grid.h", "grid.c", "grid_test.c"):
            wanted = (self.folder / "flags" / file).read_text()
            self.assertEqual((self.folder / file).read_text(), wanted)
        self.generate(GRID + "gen: {only: [gather]}\n", options=["--only", "origin"])
        self.assertEqual(self.functions("grid"), {"origin"})

    def test_a_function_that_cannot_be_had_is_refused(self):
        for spec, only, message in [
            (GRID, "stitch", "has no `stitch`"),
            (FRAME, "gather,scatter_add", "for inputs of float32"),
            (GRID, "gahter", "did you mean `gather`"),
            (GRID + "gen: {only: []}", "gather", "lists no function"),
        ]:
            (self.folder / "spec.yaml").write_text(spec)
            done = self.attempt(MULLION, "gen", "spec.yaml", "--only", only, "-o", "out")
            self.assertEqual(done.returncode, 2)
            self.assertIn(message, done.stderr)
            self.assertFalse((self.folder / "out").exists())
