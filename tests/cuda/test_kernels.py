"""Generated CUDA without a GPU: run on the host through the shim, and compiled by nvcc."""

import os
import pathlib
import re
import shutil
import subprocess
import tempfile
import unittest

from batch import (
    CC,
    LAYOUTS,
    MULLION,
    NVCC,
    SANITIZE,
    SHIM,
    STRICT_NVCC,
    WARNINGS,
    build_on_host,
    generate,
    run,
)

# Each layout takes a second or two to compile, so without ALL=1 only some of the C's are taken.
BORROWED = """five_crops mixed_runs written_over
    every_padding rolled_and_regrouped complex_arithmetic complex_halves listed_planes
    normalised_patches free_tiles half_logits letterboxed mirrored_and_grey"""
OWN = re.findall(r"^name: (\w+)", LAYOUTS[0].read_text(), re.MULTILINE)
SAMPLE = [] if os.environ.get("ALL") else ["--match", f"^({'|'.join(OWN + BORROWED.split())})$"]
GRID = "name: grid\ninput: {{shape: [70, 40]}}\nsteps: [{}]\n"
needs_nvcc = unittest.skipUnless(shutil.which(NVCC[0]), "needs nvcc")


class Kernels(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = pathlib.Path(folder.name)

    def generate_grid(self, steps):
        (self.folder / "grid.yaml").write_text(GRID.format(steps))
        generate(self.folder, "grid.yaml")

    def test_they_match_the_reference_on_the_host(self):
        names = generate(self.folder, *LAYOUTS, *SAMPLE)
        program = build_on_host(self.folder, *SANITIZE, "-DTEST_MAX_BYTES=(5 << 20)")
        output = run(self.folder, program)
        for name in set(names) - {"too_large_to_hold"}:
            self.assertIn(f"{name}\npassed: result_matches_the_reference", output)

    def test_the_layouts_take_every_way(self):
        plans = run(self.folder, MULLION, "gen", LAYOUTS[0], "--cuda", "--explain")
        for way in [
            "tiles of 3 by",
            "tiles of 1 by",
            "through shared memory, with 32-bit indices\n",
            "in even turns, with 32-bit indices at the sizes where",
            "read 1 element at",
            "read 8 elements at",
            "read 16 elements at",
            "32 bytes a thread",
            "with 64-bit indices",
        ]:
            self.assertIn(way, plans)

    def test_indices_have_32_bits_only_where_they_fit(self):
        for length, widths in [
            (2**30, {"32"}),
            (3 * 2**30, {"64"}),
            ({"min": 1, "max": 3 * 2**30}, {"32", "64"}),
        ]:
            spec = f"params: {{N: {length}}}\ninput: {{shape: [N], dtype: uint8}}\nsteps: [clone]"
            (self.folder / "long.yaml").write_text(f"name: row\n{spec}")
            generate(self.folder, "long.yaml", "--only", "gather")
            code = (self.folder / "row.cu").read_text()
            self.assertEqual(set(re.findall(r"Gather<int(\d+)_t>\(", code)), widths)

    def test_the_tests_fail_on_wrong_kernels(self):
        self.generate_grid("t()")
        right = (self.folder / "grid.cu").read_text()
        for old, new in [("__syncthreads();", ""), ("sum += ", "sum = ")]:
            (self.folder / "grid.cu").write_text(right.replace(old, new))
            with self.subTest(old), self.assertRaisesRegex(AssertionError, "failed: "):
                run(self.folder, build_on_host(self.folder))

    def test_no_device_is_a_skip_and_a_failed_launch_is_status_7(self):
        self.generate_grid("flip(1)")
        (self.folder / "caller.c").write_text("""
            #include "grid_cuda.h"
            static float src[grid_SRC_LEN], dst[grid_DST_LEN];
            int main(void) { return grid_gather_cuda(src, grid_SRC_LEN, dst, grid_DST_LEN, NULL); }
        """)
        run(self.folder, *CC, "-std=c11", *WARNINGS, "-c", "caller.c")
        run(self.folder, *SHIM, "caller.o", "-x", "c++", "grid.cu", "-o", "caller")
        for environment, status in [({}, 0), ({"SHIM_REFUSE": "1"}, 7)]:
            done = subprocess.run(self.folder / "caller", env=environment)
            self.assertEqual(done.returncode, status)
        output = run(self.folder, build_on_host(self.folder), SHIM_DEVICES="0")
        self.assertEqual(output, "grid\nskipped: there is no GPU to test on (no device)\n")

    def test_the_benchmark_checks_before_it_times(self):
        self.generate_grid("t()")
        flags = " ".join(map(str, [*SHIM[1:], "-x", "c++"]))
        bench = [MULLION, "bench", "grid.yaml", "--cuda", "--cc", SHIM[0], f"--cflags={flags}"]
        self.assertRegex(run(self.folder, *bench), r"times a device copy \(the host shim, output c")

    @needs_nvcc
    def test_nvcc_makes_what_was_meant(self):
        generate(self.folder, *LAYOUTS, *SAMPLE)
        flags = ["-arch=sm_90", "-Xptxas", "-v", "--keep", "-c"]
        report = run(self.folder, *STRICT_NVCC, *flags, "kernels.cu")
        self.assertNotRegex(report, r"[1-9]\d* bytes spill")
        ptx = (self.folder / "kernels.ptx").read_text()
        kernels = re.findall(r"\.entry (.*?)^}", ptx, re.DOTALL | re.MULTILINE)
        gathers = [code for code in kernels if re.match(r"\w+gather_(direct|tiled)", code)]
        self.assertGreater(len(gathers), 20)
        for code in gathers + [code for code in kernels if re.match(r"\w+scatter_add", code)]:
            with self.subTest(code.partition("(")[0]):
                self.assertNotRegex(code, r"\b(div|rem)\.[su]\d+|\batom\.|\.local")
                # The assembler may fuse a product that does not name its rounding.
                self.assertNotRegex(code, r"\bmul\.f(32|64)")
                # PyTorch itself fuses one where it resizes.
                name = re.match(r"_ZN\d+(\w+?)_device", code)[1]
                if not re.search(r"\bfmaf?\(", (self.folder / f"{name}.cu").read_text()):
                    self.assertNotIn("fma.", code)
                if code in gathers:
                    self.assertRegex(code, r"st\.global\.wb\.v4\.\w32")

    @needs_nvcc
    def test_nvcc_builds_the_tests(self):
        generate(self.folder, *LAYOUTS, "--match", "^(tiled_complex|free_tiles)$")
        run(self.folder, *STRICT_NVCC, "all.cu", "all.c", "-o", "all")
        self.assertRegex(run(self.folder, self.folder / "all"), "passed: |skipped: there is no GPU")
