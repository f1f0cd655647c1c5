"""`check --fix` and `check --diff`."""

import codecs
import os
import shutil
import unittest

from harness import BAD_VIEW, CALLER, CLEAN, DROPS, MODEL, NOBODY, SANITIZED, UNUSABLE, Case

COMMENTED = (
    "# Größe 𝄞\ninput:   {shape: [4, 6]}   # kept\nsteps:\n"
    "  - t()   # first\n\n  - view(24)\t# second\n# the end"
)
FIXED = COMMENTED.replace("view(24)", "reshape(24)")


class Fix(Case):
    def test_the_rest_of_the_file_stays_byte_for_byte(self):
        for mark, encoding, line_break in [
            (b"", "utf-8", "\n"),
            (b"", "utf-8", "\r"),
            (codecs.BOM_UTF8, "utf-8", "\r\n"),
            (codecs.BOM_UTF16_LE, "utf-16-le", "\r\n"),
            (codecs.BOM_UTF16_BE, "utf-16-be", "\n"),
        ]:
            with self.subTest(encoding=encoding, line_break=line_break):
                before, after = (
                    mark + text.replace("\n", line_break).encode(encoding)
                    for text in (COMMENTED, FIXED)
                )
                path = self.write("a.yaml", before)
                done = self.mullion("check", "a.yaml", "--fix")
                self.assertEqual(path.read_bytes(), after)
                self.assertEqual(done.stderr, "Fixed 1 finding in 1 file.\n")

    def test_new_lines_end_as_the_others_do(self):
        for spec in (DROPS, DROPS.rstrip()):
            self.write("a.yaml", spec.replace("\n", "\r\n"))
            self.mullion("check", "a.yaml", "--fix", "--unsafe-fixes")
            self.assertNotRegex(self.read("a.yaml"), "(?<!\r)\n|\r(?!\n)")

    def test_padding_waits_for_the_windows_to_be_right(self):
        spec = "input: {shape: [16000]}\nsteps:\n  - unfold(0, 160, %d)\n"
        self.write("a.yaml", spec % 400)
        self.mullion("check", "a.yaml", "--fix", "--unsafe-fixes")
        self.assertEqual(self.read("a.yaml"), spec % 160)

    def test_unsafe_fixes_need_the_flag(self):
        self.write("a.yaml", DROPS)
        done = self.mullion("check", "a.yaml", "--fix", status=1)
        self.assertEqual(self.read("a.yaml"), DROPS)
        self.assertIn("--fix --unsafe-fixes", done.stdout)
        self.mullion("check", "a.yaml", "--fix", "--unsafe-fixes")
        self.assertNotIn("dropped-edge", self.rules("a.yaml"))

    def test_a_copy_that_casts_is_left_alone(self):
        spec = (
            "input: {shape: [64, 64, 3], dtype: uint8, library: numpy}\nsteps:\n"
            "  - x.transpose(2, 0, 1)\n  - np.ascontiguousarray(x, dtype=np.float32)\n"
            "  - np.pad(x, ((0, 0), (1, 1), (1, 1)))\n  - x - 128\n"
        )
        self.write("a.yaml", spec)
        self.mullion("check", "a.yaml", "--fix", "--unsafe-fixes")
        self.assertEqual(self.read("a.yaml"), spec)

    def test_it_repeats_and_takes_every_layout(self):
        twice = "input: {shape: [18, 18]}\nsteps:\n  - unfold(0, 4, 4)\n  - unfold(1, 4, 4)\n"
        self.write("a.yaml", "---\n".join([twice, UNUSABLE, CLEAN, BAD_VIEW]))
        done = self.mullion("check", "a.yaml", "--fix", "--unsafe-fixes", status=2)
        self.assertIn("Fixed 3 findings in 1 file.", done.stderr)
        self.assertEqual(done.stderr.count("a.yaml:"), 1)
        self.assertEqual(set(self.rules("a.yaml", status=2)), {"non-contiguous", "hidden-copy"})

    def test_only_what_is_selected_is_fixed(self):
        spec = f"name: a\n{BAD_VIEW}---\nname: b\n{DROPS}"
        self.write("a.yaml", spec)
        self.mullion("check", ".", "--fix", "--unsafe-fixes", "--match=b", "--ignore=dropped-edge")
        self.assertEqual(self.read("a.yaml"), spec)

    def test_a_waiver_is_not_removed_for_another_budget(self):
        spec = f"budget: 10\nallow: [over-budget]\n{CLEAN}"
        self.write("a.yaml", spec)
        done = self.mullion("check", "a.yaml", "--fix", "--budget", "1GiB", status=1)
        self.assertIn("unused-allow", done.stdout)
        self.assertEqual(self.read("a.yaml"), spec)

    def test_modes_and_links_are_kept(self):
        target = self.write("real/a.yaml", COMMENTED)
        target.chmod(0o640)
        (self.folder / "link.yaml").symlink_to(target)
        self.mullion("check", "link.yaml", "--fix")
        self.assertTrue((self.folder / "link.yaml").is_symlink())
        self.assertEqual((self.read("real/a.yaml"), target.stat().st_mode & 0o777), (FIXED, 0o640))

    @unittest.skipUnless(os.geteuid() == 0, "only the superuser may give a file away")
    def test_the_owner_is_kept(self):
        path = self.write("a.yaml", COMMENTED)
        os.chown(path, NOBODY, NOBODY)
        self.mullion("check", "a.yaml", "--fix")
        self.assertEqual((self.read("a.yaml"), path.stat().st_uid), (FIXED, NOBODY))

    def test_a_clean_file_is_not_touched(self):
        path = self.write("a.yaml", CLEAN)
        before = path.stat().st_ino
        self.mullion("check", "a.yaml", "--fix")
        self.assertEqual(path.stat().st_ino, before)

    def test_what_is_no_file_cannot_be_fixed(self):
        for path in ("-", "/dev/stdin"):
            message = self.refusal("check", path, "--fix", input=BAD_VIEW.encode())
            self.assertIn("use --diff", message)

    @unittest.skipIf(
        SANITIZED and os.geteuid() == 0, "LeakSanitizer cannot follow a change of user"
    )
    def test_a_read_only_file_is_left_alone(self):
        self.write("a.yaml", BAD_VIEW).chmod(0o444)
        done = self.unprivileged("check", "a.yaml", "--fix", status=2)
        self.assertIn("cannot write the fixes: Permission denied", done.stderr)
        self.assertEqual(self.read("a.yaml"), BAD_VIEW)

    def test_fixes_for_python_are_shown_once_and_not_written(self):
        self.write("a.yaml", f"{CALLER}---\n{CALLER}")
        self.write("model.py", MODEL)
        before = self.snapshot()
        self.assertIn("--unsafe-fixes", self.mullion("check", ".", "--diff", status=1).stderr)
        done = self.mullion("check", ".", "--diff", "--unsafe-fixes", status=1)
        self.assertEqual(done.stdout.count("+++ model.py"), 1)
        done = self.mullion("check", ".", "--fix", "--unsafe-fixes", status=1)
        self.assertIn("fix (by hand, unsafe)", done.stdout)
        self.assertEqual(self.snapshot(), before)


class Diff(Case):
    @unittest.skipUnless(shutil.which("patch"), "needs patch")
    def test_patch_makes_of_it_what_fix_writes(self):
        layouts = [BAD_VIEW, DROPS, CLEAN, CLEAN, CLEAN, DROPS, COMMENTED]
        for line_break in ("\n", "\r\n"):
            spec = "---\n".join(layouts).replace("\n", line_break)
            self.write("my spec.yaml", spec)
            self.write("fixed.yaml", spec)
            diff = self.mullion(
                "check", "my spec.yaml", "--diff", "--unsafe-fixes", status=1
            ).stdout
            self.assertEqual((self.read("my spec.yaml"), diff.count("\n@@")), (spec, 3))
            self.run_program("patch", "-p0", "--binary", "--fuzz=0", input=diff.encode())
            self.mullion("check", "fixed.yaml", "--fix", "--unsafe-fixes")
            self.assertEqual(self.read("my spec.yaml"), self.read("fixed.yaml"))

    def test_nothing_to_show(self):
        self.write("a.yaml", CLEAN)
        done = self.mullion("check", "a.yaml", "--diff")
        self.assertEqual((done.stdout, done.stderr), ("", "No fixes to show.\n"))
