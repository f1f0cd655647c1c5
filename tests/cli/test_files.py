"""Finding specs in folders, and paths that are not what they seem."""

import os
import resource
import unittest

from harness import CALLER, CLEAN, DROPS, MODEL, SANITIZED, Case, limit

SECRET = "hunter2\n"


class Folders(Case):
    def test_specs_are_found_once_and_in_order(self):
        for name in ("z.yaml", "sub/deep/m.yml", "a.yaml", "notes.txt"):
            self.write(name, CLEAN)
        self.write("j.json", '{"input": {"shape": [4]}, "steps": []}')
        self.assertEqual(self.names("z.yaml", ".", "./sub/", "a.yaml"), ["z", "a", "j", "m"])

    def test_a_named_file_is_read_though_a_folder_passes_it_over(self):
        self.write("mullion.yaml", "exclude: ['^old/']\n")
        self.write("old/a.yaml", DROPS)
        self.write("b.yaml", CLEAN)
        self.write("compose.yaml", "services: {}\n")
        self.assertEqual(self.names(".", "old/a.yaml", status=1), ["b", "a"])
        self.assertIn("compose.yaml:1:1: ", self.refusal("check", ".", "compose.yaml"))

    def test_an_excluded_link_does_not_hide_its_target(self):
        self.write("mullion.yaml", "exclude: ['^a']\n")
        (self.folder / "a.yaml").symlink_to(self.write("b.yaml", DROPS))
        self.assertEqual(self.names(".", status=1), ["b"])

    def test_a_json_spec_is_not_taken_for_a_report(self):
        self.write("a.json", '{"name": "layouts", "input": {"shape": [4]}, "steps": []}')
        self.assertEqual(self.names("."), ["layouts"])

    def test_other_files_are_passed_over(self):
        self.write("a.yaml", CLEAN)
        self.write("compose.yaml", "services:\n  web: {image: nginx}\n")
        self.write("ci.yml", "name: CI\non: push\njobs:\n  a:\n    steps:\n      - run: make\n")
        self.write("chart/pod.yaml", "{{- if .Values.on }}\nkind: Pod\n{{- end }}\n")
        self.write("stack.yaml", "Resources:\n  A: !Ref B\n")
        self.write("latin1.yaml", b"title: caf\xe9\n")
        self.write("empty.yaml", "")
        self.write("tsconfig.json", '// comment\n{"a": 1,}')
        self.write("latin1.json", b'{"title": "caf\xe9"}')
        self.mullion("report", "a.yaml", "--format", "json", "-o", "report.json")
        for hidden in (".git", "node_modules", "venv/lib/site-packages"):
            self.write(f"{hidden}/b.yaml", DROPS)
        for name in ("data.json", "data.yaml"):
            os.truncate(self.write(name, "rows: 1\n"), 40 << 20)
        self.assertEqual(self.names("."), ["a"])

    def test_what_looks_meant_for_mullion_is_used(self):
        for name in ("UPPER.YAML", "Mixed.Yml", ".mullion/hidden.yaml"):
            self.write(name, DROPS)
        self.write("J.JSON", '{"input": {"shape": [4]}, "steps": []}')
        self.assertEqual(self.names(".", status=1), ["hidden", "J", "Mixed", "UPPER"])

    def test_or_else_it_is_reported(self):
        self.write("good.yaml", CLEAN)
        for name, text, message in [
            ("capitals.yaml", "Input:\n  Shape: [4]\nSteps: [t()]\n", "did you mean `input`"),
            ("a.json", '{"Input": {"Shape": [4]}, "Steps": []}', "did you mean `input`"),
            ("no_input.yaml", "expect: {round_trip: true}\nsteps: [t()]\n", "no `input`"),
            ("nested.yaml", "a:\n  input: {shape: [4]}\n  steps: []\n", "2:3: this layout is in"),
            (".mullion.yaml", "budget: 1 GiB\n", "name it mullion.yaml"),
            ("Mullion.YAML", "budget: 1 GiB\n", "name it mullion.yaml"),
        ]:
            with self.subTest(name):
                path = self.write(name, text)
                self.assertRegex(self.refusal("check", "."), f"(?s)^{name}:.*{message}")
                path.unlink()

    def test_specs_behind_a_link_to_a_folder_are_reported(self):
        self.write("project/a.yaml", CLEAN)
        self.write("shared/b.yaml", DROPS)
        (self.folder / "project/more").symlink_to("../shared")
        self.assertIn("project/more/b.yaml is not read", self.refusal("check", "project"))
        self.assertEqual(self.names("project", "project/more", status=1), ["a", "b"])
        self.assertEqual(self.names(".", status=1), ["a", "b"])
        self.write("project/mullion.yaml", "exclude: '^more/'")
        self.assertEqual(self.names("project"), ["a"])

    def test_a_spec_that_cannot_be_decoded_is_not_passed_over(self):
        self.write("a.yaml", b"# caf\xe9\n" + CLEAN.encode())
        self.assertIn("a.yaml:1:", self.refusal("check", "."))

    def test_other_yaml_is_an_error_when_named(self):
        self.write("compose.yaml", "services:\n  web: {image: nginx}\n")
        self.assertIn("compose.yaml:1:1: ", self.refusal("check", "compose.yaml"))

    def test_no_layout_is_a_failure(self):
        self.write("compose.yaml", "services: {}\n")
        self.assertIn("no layout found", self.refusal("check", "."))
        self.assertIn("no layout found", self.refusal("check", "-", input=b""))

    def test_loops_pipes_and_devices_do_no_harm(self):
        self.write("specs/a.yaml", CLEAN)
        self.write("shared/linked.yaml", CLEAN)
        specs = self.folder / "specs"
        os.mkfifo(specs / "pipe.yaml")
        for name, target in {
            "up": "..",
            "self.yaml": "self.yaml",
            "dangling.yaml": "gone.yaml",
            "to_pipe.yaml": "pipe.yaml",
            "zero.yaml": "/dev/zero",
            "b.yaml": "../shared/linked.yaml",
        }.items():
            (specs / name).symlink_to(target)
        self.assertEqual(self.names("specs"), ["a", "b"])

    @unittest.skipIf(
        SANITIZED and os.geteuid() == 0, "LeakSanitizer cannot follow a change of user"
    )
    def test_what_cannot_be_read_is_reported(self):
        self.write("a.yaml", CLEAN)
        self.write("closed.yaml", CLEAN).chmod(0)
        self.write("locked/b.yaml", CLEAN).parent.chmod(0)
        self.write("unsearchable/c.yaml", CLEAN).parent.chmod(0o444)
        done = self.unprivileged("check", ".", status=2)
        self.assertIn("closed.yaml:1:1: cannot read the file: Permission denied", done.stderr)
        self.assertIn("locked:1:1: cannot read the folder: Permission denied", done.stderr)
        self.assertIn("unsearchable/c.yaml:1:1: cannot read the file", done.stderr)
        self.assertIn("Checked 1 layout", done.stdout)
        self.write("mullion.yaml", "exclude: ['^closed', '^locked/', '^unsearchable/']\n")
        self.unprivileged("check", ".")
        self.unprivileged("check", ".", "locked", status=2)

    def test_a_folder_too_deep_to_name_is_reported(self):
        self.write("a.yaml", CLEAN)
        self.run_program("mkdir", "-p", "/".join(["d" * 200] * 21))
        self.assertIn("cannot read the folder: File name too long", self.refusal("check", "."))


class NamedPaths(Case):
    def test_standard_input_and_pipes(self):
        many = ("# padding\n" * 1000 + DROPS).encode()
        self.assertEqual(self.rules("-", "-", input=many, status=1), ["dropped-edge"])
        self.assertEqual(self.rules("/dev/stdin", input=many, status=1), ["dropped-edge"])

    def test_a_pipe_with_no_writer_does_not_hang(self):
        os.mkfifo(self.folder / "pipe.yaml")
        self.assertIn("no layout found", self.refusal("check", "pipe.yaml"))

    def test_endless_and_huge_files_are_refused(self):
        os.truncate(self.write("huge.yaml", ""), 1 << 40)
        cap = None if SANITIZED else limit(resource.RLIMIT_AS, 256 << 20)
        for path in ("/dev/zero", "huge.yaml"):
            self.assertIn("limit of 32 MiB", self.refusal("check", path, preexec_fn=cap))

    @unittest.skipIf(SANITIZED, "the sanitizers need more address space")
    def test_memory_does_not_grow_with_the_number_of_layouts(self):
        self.write("many.yaml", "---\n".join([DROPS] * 5000))
        cap = limit(resource.RLIMIT_DATA, 32 << 20)
        done = self.mullion("check", "many.yaml", status=1, preexec_fn=cap)
        self.assertIn("Checked 5000 layouts: 5000 warnings.", done.stdout)


class PythonFiles(Case):
    def test_the_path_is_from_the_folder_of_the_spec(self):
        self.write("specs/a.yaml", CALLER)
        self.write("specs/model.py", MODEL)
        (finding,) = self.json("check", "specs", status=1)["layouts"][0]["findings"]
        self.assertEqual((finding["file"], finding["line"]), ("specs/model.py", 2))
        calls = [(call["file"], call["line"]) for call in finding["calls"]]
        self.assertEqual(calls, [("specs/model.py", 6), ("specs/a.yaml", 4)])

    def test_its_coding_line_is_followed(self):
        self.write("a.yaml", CALLER)
        self.write("model.py", b"# -*- coding: latin-1 -*-\n# caf\xe9\n" + MODEL.encode())
        self.assertEqual(self.rules("a.yaml", status=1), ["dropped-edge"])

    def test_a_long_file_serves_many_layouts(self):
        filler = "def f{}(a, b):\n    return a.permute(0, 2, 1).reshape(b, -1) + [a, b, 1]\n"
        self.write("model.py", MODEL + "".join(map(filler.format, range(12000))))
        for name in "abc":
            self.write(f"{name}/s.yaml", CALLER.replace("model.py", "../model.py"))
        layouts = self.json("check", ".", status=1)["layouts"]
        findings = [finding for layout in layouts for finding in layout["findings"]]
        self.assertEqual([(f["file"], "fix" in f) for f in findings], [("model.py", True)] * 3)
        self.write("model.py", MODEL)
        (short,) = self.json("check", "a", status=1)["layouts"][0]["findings"]
        self.assertEqual(findings[0]["fix"], short["fix"])

    def test_python_is_no_spec(self):
        self.write("my model.py", MODEL)
        self.assertIn("run: mullion init 'my model.py'", self.refusal("check", "my model.py"))

    def test_only_python_source_is_read(self):
        secret = self.write("secret.env", SECRET)
        (self.folder / "link.py").symlink_to(secret)
        (self.folder / "folder.py").mkdir()
        os.mkfifo(self.folder / "pipe.py")
        for path, reason in {
            "secret.env": "does not end in .py",
            str(secret): "does not end in .py",
            "link.py": "it is a link",
            "folder.py": "not a regular file",
            "pipe.py": "not a regular file",
            "gone.py": "No such file",
        }.items():
            with self.subTest(path):
                self.write("a.yaml", CALLER.replace("model.py", path))
                message = self.refusal("check", "a.yaml")
                self.assertRegex(message, f"^a.yaml:1:9: .*{reason}")
                self.assertNotIn("hunter2", message)

    def test_a_link_does_not_get_another_file_quoted(self):
        secret = self.write("secret.env", SECRET)
        self.write("specs/a.yaml", CLEAN)
        (self.folder / "specs/b.yaml").symlink_to(secret)
        self.assertEqual(self.names("specs"), ["a"])
        self.assertNotIn("hunter2", self.refusal("check", "specs/b.yaml"))
        self.write("keys.json", '{"auth": "hunter2"}')
        (self.folder / "c.yaml").symlink_to("keys.json")
        self.assertNotIn("hunter2", self.refusal("check", "c.yaml"))
        (self.folder / "specs/mullion.yaml").symlink_to(secret)
        self.assertNotIn("hunter2", self.refusal("check", "specs"))
