"""A full disk, a failed allocation, a closed pipe or a kill leaves every file whole."""

import itertools
import json
import os
import resource
import signal
import subprocess
import unittest

from harness import BAD_VIEW, CLEAN, DROPS, ROOT, Case, limit

FAULTY = os.environ.get("MULLION_FAULTY", str(ROOT / "build/tests/mullion-faulty"))
GEN = ("gen", "a.yaml", "-o", "out")
FIX = ("check", "b.yaml", "--fix")
OUTPUT = ("report", "a.yaml", "-o", "report.txt")


class Faults(Case):
    def setUp(self):
        super().setUp()
        self.write("a.yaml", CLEAN)
        self.mullion(*GEN)
        self.mullion(*OUTPUT)
        self.write("a.yaml", DROPS)
        self.write("b.yaml", BAD_VIEW)
        self.old = self.snapshot()

    def restore(self):
        for name in self.snapshot():
            (self.folder / name).unlink()
        for name, content in self.old.items():
            self.write(name, content)

    def each_fault(self, words, call, signal_number=None):
        """Fails the first such call, then the second, and so on. Gives each run and its files."""
        for number in itertools.count(1):
            self.restore()
            plan = f"{call}:{number}" + (f":{int(signal_number)}" if signal_number else "")
            done = self.run_program(FAULTY, *words, env={"FAULT": plan}, status=None)
            if "[fault]" not in done.stderr:
                self.assertGreater(number, 1, "the call was never made")
                return
            yield done, self.snapshot()

    def finished(self, words):
        self.restore()
        self.mullion(*words)
        self.assertNotEqual(self.snapshot(), self.old)
        return self.snapshot()

    def assert_whole(self, files, new):
        for name in self.old:
            self.assertIn(files[name], (self.old[name], new[name]), name)

    def test_a_full_disk_changes_nothing(self):
        for words, call in itertools.product((GEN, FIX, OUTPUT), ("write", "fsync")):
            for done, files in self.each_fault(words, call):
                self.assertEqual((done.returncode, files), (2, self.old))
                self.assertRegex(done.stderr, "cannot write `.*`: (No space left|Input/output)")

    def test_a_real_limit_on_file_size_changes_nothing(self):
        # The limit would also cut the files of a coverage build short.
        no_counts = {"GCOV_PREFIX": os.devnull}
        for words in (GEN, FIX, OUTPUT):
            message = self.refusal(
                *words, env=no_counts, preexec_fn=limit(resource.RLIMIT_FSIZE, 16)
            )
            self.assertIn("File too large", message)
            self.assertEqual(self.snapshot(), self.old)

    def test_a_failed_rename_leaves_whole_files_and_no_others(self):
        for words in (GEN, FIX, OUTPUT):
            new = self.finished(words)
            for done, files in self.each_fault(words, "rename"):
                self.assertEqual((done.returncode, files.keys()), (2, self.old.keys()))
                self.assert_whole(files, new)

    def test_a_kill_leaves_whole_files(self):
        for words, call in itertools.product((GEN, FIX, OUTPUT), ("write", "rename")):
            new = self.finished(words)
            for done, files in self.each_fault(words, call, signal.SIGKILL):
                self.assertEqual(done.returncode, -signal.SIGKILL)
                self.assert_whole(files, new)

    def test_a_request_to_stop_waits_for_the_files(self):
        new = self.finished(GEN)
        for done, files in self.each_fault(GEN, "fsync", signal.SIGTERM):
            self.assertEqual((done.returncode, files), (-signal.SIGTERM, new))

    def test_a_failed_allocation_leaves_whole_files(self):
        for words in (GEN, FIX):
            new = self.finished(words)
            for done, files in self.each_fault(words, "malloc"):
                self.assertEqual((done.returncode, files.keys()), (2, self.old.keys()))
                self.assertIn("out of memory", done.stderr)
                self.assert_whole(files, new)

    def test_a_layout_that_runs_out_of_memory_fails_only_itself(self):
        survivors = set()
        for done, _ in self.each_fault(("check", "a.yaml", "b.yaml", "--format=json"), "malloc"):
            self.assertEqual(done.returncode, 2)
            if "the limit for one layout" in done.stderr:
                survivors.add(tuple(x["name"] for x in json.loads(done.stdout)["layouts"]))
        self.assertLessEqual({("a",), ("b",)}, survivors)

    def test_an_edit_made_during_a_fix_is_kept(self):
        """The program is stopped at each allocation in turn, and the file is edited meanwhile."""
        edited = BAD_VIEW + "# mine\n"
        for number in itertools.count(1):
            self.restore()
            env = self.environment(FAULT=f"malloc:{number}:{int(signal.SIGSTOP)}")
            pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
            with subprocess.Popen([FAULTY, *FIX], cwd=self.folder, env=env, **pipes) as process:
                _, status = os.waitpid(process.pid, os.WUNTRACED)
                self.assertTrue(os.WIFSTOPPED(status), "the edit was never noticed")
                self.write("b.yaml", edited)
                process.send_signal(signal.SIGCONT)
                noticed = b"has changed since it was read" in process.stderr.read()
            self.assertIn("# mine", self.read("b.yaml"))
            if noticed:
                self.assertEqual((process.returncode, self.read("b.yaml")), (2, edited))
                return

    def test_a_closed_pipe_is_a_quiet_failure(self):
        self.write("many.yaml", "---\n".join([DROPS] * 100))
        for words in (("check", "many.yaml", "--fail-on=never"), ("--help",)):
            reader, writer = os.pipe()
            os.close(reader)
            self.assertEqual(self.refusal(*words, stdout=writer), "")
            os.close(writer)

    def test_gen_writes_nothing_after_a_closed_pipe(self):
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        self.refusal(*GEN, "--explain", stdout=writer)
        self.assertEqual(self.snapshot(), self.old)

    @unittest.skipUnless(os.path.exists("/dev/full"), "needs /dev/full")
    def test_lost_output_is_a_failure(self):
        message = self.refusal("report", "a.yaml", "-o", "/dev/full")
        self.assertIn("cannot write the output: No space left", message)
