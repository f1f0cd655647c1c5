"""The tests that `gen` writes pass on the right code, and fail on code of the right shape."""

import functools
import os
import re
from concurrent.futures import ThreadPoolExecutor

from toolchain import HERE, MULLION, BuildCase, accepted

GRID = "name: grid\ninput: {{shape: [2, 12, 12], dtype: {}}}\nsteps: [{}]\n"
WINDOWS = "'unfold(1, 6, 3)', 'unfold(2, 6, 3)'"
IMPOSTORS = {
    "each window transposed": ("bool", WINDOWS, f"{WINDOWS}, 'transpose(3, 4)'"),
    "the grid transposed": ("float16", WINDOWS, f"{WINDOWS}, 'transpose(1, 2)'"),
    "two bits swapped": ("bool", "'x[0, 0, :2]'", "'x[0, 0, :2]', flip(0)"),
    "another fill": ("uint8", "'F.pad(x, (0, 1))'", "'F.pad(x, (0, 1), value=1)'"),
    "another rounding": ("uint8", "x / 255", "x * (1 / 255)"),
}


class OwnTests(BuildCase):
    def run_own_tests(self, name):
        flags = [*accepted("-march=native"), *accepted("-fopenmp"), "-DTEST_MAX_BYTES=(16 << 20)"]
        return self.succeed(self.build(name, *flags, f"{name}.c", f"{name}_test.c"))

    def check_layouts(self, path):
        self.succeed(MULLION, "gen", path, "-o", ".")
        names = [header.stem for header in self.folder.glob("*.h")]
        self.assertGreaterEqual(len(names), 3)
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            for name, output in zip(names, pool.map(self.run_own_tests, names)):
                self.assertRegex(output, r"OK \] result_matches_the_reference", name)

    def test_rows_of_bytes_that_are_streamed_in_tiles(self):
        self.generate(
            "name: grid\ninput: {shape: [4500, 2000], dtype: uint8}\nsteps: ['x[:, :1920]']"
        )
        self.assertRegex(self.run_own_tests("grid"), r"OK \] result_matches_the_reference")

    def test_they_fail_on_an_impostor(self):
        for fault, (dtype, right, wrong) in IMPOSTORS.items():
            with self.subTest(fault):
                self.generate(GRID.format(dtype, right))
                self.generate(GRID.format(dtype, wrong), into="wrong")
                done = self.attempt(self.build("run", "-O0", "grid_test.c", "wrong/grid.c"))
                failed = set(re.findall(r"FAILED  \] (\w+) \(", done.stdout + done.stderr))
                self.assertEqual(done.returncode, 1)
                self.assertLessEqual({"corners_are_right", "result_matches_the_reference"}, failed)
                self.assertNotIn("shapes_are_right", failed)

    def test_corners_have_their_numbers_written_out(self):
        self.generate(GRID.format("float32", WINDOWS))
        text = (self.folder / "grid_test.c").read_text()
        self.assertIn("ASSERT_HOLDS(AT(0, 0, 2, 0, 5), input(run, AT(0, 0, 11)));", text)
        self.assertIn("ASSERT_HOLDS(AT(1, 2, 2, 5, 5), input(run, AT(1, 11, 11)));", text)

    def test_the_benchmark_checks_before_it_times(self):
        self.generate(GRID.format("float32", WINDOWS))
        output = self.succeed(MULLION, "bench", "spec.yaml")
        self.assertRegex(output, r"grid.*GB/s.*plain pass.*memcpy")

    def test_the_plain_pass_stays_inside_buffers_of_any_ratio(self):
        flags = " ".join(["-O0", *accepted("-fsanitize=address")])
        for step in ("x[::7]", "unfold(0, 7, 1)"):
            self.generate(f"name: grid\ninput: {{shape: [5001]}}\nsteps: ['{step}']")
            output = self.succeed(MULLION, "bench", "spec.yaml", "--plain", f"--cflags={flags}")
            figures = dict(word.split("=") for word in output.split())
            ratio = float(figures["kernel_ms"]) / float(figures["pass_ms"])
            self.assertAlmostEqual(float(figures["pass_ratio"]) / ratio, 1, delta=0.05)


for path in (HERE / "layouts").iterdir():
    test = functools.partialmethod(OwnTests.check_layouts, path)
    setattr(OwnTests, f"test_they_pass_for_{path.stem}", test)
