"""Arguments, exit statuses, and the options that choose layouts, sizes and rules."""

import json
import os
import re
import shlex

from harness import CLEAN, DROPS, NOTED, RAISES, RANGED, UNUSABLE, Case


class WrongCalls(Case):
    def test_each_is_named(self):
        self.write("a.yaml", RANGED)
        for call, message in {
            "chekc a.yaml": "did you mean `check`?",
            "frobnicate": "choose from scan, check, report",
            "check": "`check` needs a PATH",
            "check a.yaml --fromat json": "did you mean `--format`?",
            "check a.yaml -q": "`check` has no option `-q`",
            "check a.yaml --format": "--format needs a value",
            "check a.yaml --format=": "--format needs a value",
            "check a.yaml --format html": "choose from text, concise, json",
            "check a.yaml --fix=yes": "--fix takes no value",
            "check a.yaml --work-limit many": "--work-limit needs an integer",
            "check a.yaml --work-limit 1_": "--work-limit needs an integer",
            "check a.yaml --work-limit 9223372036854775808": "--work-limit needs an integer",
            "check a.yaml --work-limit -1": "--work-limit must be at least 1",
            "check a.yaml --set T": "--set needs NAME=INTEGER",
            "check a.yaml --set =4": "--set needs NAME=INTEGER",
            "check a.yaml --set T=1.5": "--set needs NAME=INTEGER",
            "check a.yaml --set t=16": "did you mean `T`?",
            "check a.yaml --set width=16": "no layout has a free parameter `width`",
            "check a.yaml --set T=65": "a.yaml:2:",
            "check a.yaml --select gap,droped-edge": "did you mean `dropped-edge`?",
            "check a.yaml --ignore view-fails": "cannot be ignored",
            "check a.yaml --match (": "--match: ",
            "check a.yaml --match ^b": "no layout found whose name matches `^b`",
            "check a.yaml --budget lots": "--budget needs bytes",
            "check a.yaml --diff --format json": "does not go with --format json",
            "check a.yaml --fix --set T=9": "--fix does not go with --set",
            "check a.yaml -o a.yaml": "left alone",
            "check a.yaml -o nowhere/out.txt": "cannot write `nowhere/out.txt`",
            "check -e t()": "--step goes with --shape",
            "check --shape 4": "needs the steps too",
            "check --shape N,3 -e t()": "as in --param N=1..8",
            "check --shape 4 -e t() --param H": "--param needs NAME=VALUES",
            "check missing.yaml": "missing.yaml:1:1: cannot read the file: No such file",
            "report a.yaml --max-growth 10%": "--max-growth goes with --against",
            "report a.yaml --against old.json": "old.json:1:1: cannot read",
            "report a.yaml --against a.yaml --max-growth much": "needs a share",
            "report a.yaml --against a.yaml --max-growth -1%": "needs a share",
            "report a.yaml --against a.yaml --max-growth 10": "ambiguous",
            "report a.yaml --against a.yaml": "a.yaml:1:",
            "fit a.yaml --set Q": "--set needs",
            "fit a.yaml --fail-on never": "needs a --fail-on that can fail",
            "fit a.yaml --set T=8": "needs one free parameter",
            "bench a.yaml --set Q": "--set needs",
            "gen a.yaml -o out --set Q": "--set needs",
            "init a.yaml/b.yaml": "Not a directory",
            "gen a.yaml": "-o DIR",
            "gen a.yaml --explain --check": "-o DIR",
            "explain gapp": "did you mean `gap`?",
            "explain gap gap": "one argument too many",
            "man page": "one argument too many",
            "completions": "needs a SHELL",
            "init notes.txt": "`init` takes NAME.yaml",
            "init mullion.yaml": "name of the configuration",
            "init a.yaml": "exists already",
        }.items():
            with self.subTest(call):
                self.assertIn(message, self.refusal(*call.split()))
        self.assertEqual(self.snapshot(), {"a.yaml": RANGED.encode()})

    def test_no_command_shows_help_on_standard_error(self):
        self.assertIn("Usage: mullion COMMAND", self.refusal())


class Statuses(Case):
    def test_fail_on(self):
        levels = ["note", "warning", "error", "never"]
        for failing, spec in enumerate([CLEAN, NOTED, DROPS, RAISES]):
            self.write("a.yaml", spec)
            self.mullion("check", "a.yaml", status=int(failing >= 2))
            self.mullion("report", "a.yaml")
            for rank, level in enumerate(levels):
                for command in ("check", "report"):
                    self.mullion(
                        command, "a.yaml", f"--fail-on={level}", status=int(rank < failing)
                    )

    def test_an_unusable_spec_does_not_stop_the_others(self):
        self.write("a.yaml", f"{UNUSABLE}---\nname: second\n{DROPS}")
        self.write("b.yaml", CLEAN)
        done = self.mullion("check", ".", "--format", "json", "--fail-on", "never", status=2)
        answer = json.loads(done.stdout)
        self.assertEqual([layout["name"] for layout in answer["layouts"]], ["second", "b"])
        (error,) = answer["errors"]
        self.assertEqual((error["file"], error["line"], error["column"]), ("a.yaml", 3, 5))
        self.assertTrue(done.stderr.startswith(f"a.yaml:3:5: {error['message']}\n"))
        self.assertIn(
            "kept the check from being complete", self.mullion("check", ".", status=2).stdout
        )


class Choosing(Case):
    def test_set_needs_only_one_layout_with_the_parameter(self):
        self.write("a.yaml", RANGED)
        self.write("b.yaml", "params: {T: 4}\n" + CLEAN)
        answer = self.json("check", ".", "--set", "T=9", "--set=T=1_2")
        self.assertEqual([layout["sizes"] for layout in answer["layouts"]], [{"T": 12}, {}])

    def test_a_fixed_parameter_cannot_be_set(self):
        self.write("a.yaml", "params: {k: 4}\n" + CLEAN)
        self.assertRegex(
            self.refusal("check", "a.yaml", "--set", "k=2"),
            "free parameter `k`\n.*the spec fixes it",
        )

    def test_select_and_ignore(self):
        self.write("a.yaml", "input: {shape: [18]}\nsteps:\n  - unfold(0, 2, 5)\n")
        self.write("b.yaml", RAISES)
        everything = ["dropped-edge", "gap", "non-contiguous"]
        self.assertEqual(self.rules("a.yaml", status=1), everything)
        self.assertEqual(self.rules("a.yaml", "--select", "gap", status=1), ["gap"])
        self.assertEqual(self.rules("a.yaml", "--ignore", "gap, dropped-edge"), ["non-contiguous"])
        self.assertEqual(self.rules("a.yaml", "--select", "gap", "--ignore", "gap"), [])
        self.assertEqual(self.rules("b.yaml", "--select", "gap", status=1), ["window-too-large"])

    def test_match(self):
        self.write("a.yaml", f"name: good_one\n{CLEAN}---\nname: bad_one\n{DROPS}")
        self.assertEqual(self.names("a.yaml", "--match", "^go+d"), ["good_one"])

    def test_a_runaway_pattern_is_an_error(self):
        self.write("a.yaml", f"name: {'a' * 60}b\n{CLEAN}")
        self.assertIn("pattern", self.refusal("check", "a.yaml", "--match", "^(a+)+$"))

    def test_budget_overrides_the_spec(self):
        self.write("a.yaml", "budget: 1 GiB\n" + CLEAN)
        self.assertEqual(self.rules("a.yaml", "--budget", "255", status=1), ["over-budget"])
        self.assertEqual(self.rules("a.yaml", "--budget", "0.25KiB"), [])

    def test_a_path_may_look_like_an_option(self):
        self.write("-e.yaml", "name: dashed\n" + CLEAN)
        self.assertIn("no findings", self.mullion("check", "--", "-e.yaml").stdout)

    def test_output_goes_to_a_file(self):
        self.write("a.yaml", CLEAN)
        printed = self.mullion("check", "a.yaml", "-o", "-").stdout
        self.assertEqual(self.mullion("check", "a.yaml", "-oout.txt").stdout, "")
        self.assertEqual(self.read("out.txt"), printed)
        self.write("b.json", CLEAN)
        self.assertIn("left alone", self.refusal("check", "a.yaml", "b.json", "-o", "./b.json"))

    def test_output_goes_through_links_and_pipes(self):
        self.write("a.yaml", CLEAN)
        call = ("check", "a.yaml", "-o")
        printed = self.mullion(*call, "-").stdout
        self.assertEqual(self.mullion(*call, "/dev/stdout").stdout, printed)
        for make_link in (os.symlink, os.link):
            self.write("old.txt", "old")
            make_link(self.folder / "old.txt", self.folder / make_link.__name__)
            self.mullion(*call, make_link.__name__)
            self.assertEqual(self.read("old.txt"), printed)
        os.mkfifo(self.folder / "pipe")
        with open(os.open(self.folder / "pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as pipe:
            self.mullion(*call, "pipe")
            self.assertEqual(pipe.read().decode(), printed)
        self.assertIn("cannot write", self.refusal(*call, "missing/out.txt"))

    def test_output_replaces_a_report_and_no_spec(self):
        self.write("a.yaml", CLEAN)
        self.write("b.json", '{"input": {"shape": [4]}, "steps": []}')
        (self.folder / "link.txt").symlink_to("a.yaml")
        before = self.snapshot()
        for path in ("b.json", "link.txt"):
            self.assertIn("left alone", self.refusal("check", ".", "-o", path))
        self.assertEqual(self.snapshot(), before)
        for _ in range(2):
            self.mullion("report", ".", "--format=json", "-o", "report.json")


class WithoutAFile(Case):
    def result(self, *words, **options):
        return self.json("report", *words, **options)["layouts"][0]

    def test_shapes_as_people_type_them(self):
        for shape in ("2,3,8", "2, 3, 8", "[2,3,8]", "(2, 3, 8)", "2x3x8", "torch.Size([2, 3, 8])"):
            with self.subTest(shape):
                self.assertEqual(self.result("--shape", shape)["steps"][0]["shape"], [2, 3, 8])

    def test_steps_reach_python_unchanged(self):
        for steps, shape in [
            (["x.unfold(1, 4, 4)", "flatten(0, 1)"], [8, 4]),
            (["x[:, 1: 3]  # it's a slice"], [4, 2]),
            (["rearrange(x, 'a b -> b a')"], [8, 4]),
            (["y = x.t(); x = y[0]"], [4]),
            (["h, w = x.shape\nx = x.view(w, h)"], [8, 4]),
        ]:
            with self.subTest(steps):
                words = [word for step in steps for word in ("-e", step)]
                self.assertEqual(self.result("--shape", "4,8", *words)["steps"][-1]["shape"], shape)

    def test_the_other_parts_of_a_spec(self):
        params = ["N=1,2", "H=8..64/8", "W=3..5", "k=2"]
        layout = self.result(
            *("--shape", "N,H,W", "--dtype", "uint8", "--axes", "n,h,w", "--name", "frames"),
            *(word for param in params for word in ("--param", param)),
            *("-e", "unfold(1, k, k)"),
        )
        self.assertEqual((layout["name"], layout["sizes"]), ("frames", {"N": 2, "H": 64, "W": 5}))
        self.assertEqual(layout["memory"]["input_bytes"], 2 * 64 * 5)
        self.assertEqual(layout["steps"][0]["axes"], ["n", "h", "w"])
        self.assertEqual([finding["rule"] for finding in layout["findings"]], ["non-contiguous"])

    def test_places_are_in_the_options_as_they_were_typed(self):
        for call, line, marked in [
            ("--shape 18 -e 'x.unfold(0, 4, 4)'", "-e 'x.unfold(0, 4, 4)'", "unfold(0, 4, 4)"),
            ("--shape 3 -e 'y = x; x = y.view(2)'", "-e 'y = x; x = y.view(2)'", "view(2)"),
            ("--shape 3 -e \"(x).to('a').t()\"", "-e \"(x).to('a').t()\"", "'a'"),
            ("--shape 3 -e clone -e cloen", "-e cloen", "cloen"),
            ("--shape 3,Q -e clone", "--shape 3,Q", "Q"),
            ("--shape 3 --dtype flaot -e clone", "--dtype flaot", "flaot"),
            ("--shape H --param H=1..many -e clone", "--param H=1..many", "many"),
            ("--shape H --param H=1..9 --assume 'Q > 1' -e clone", "--assume 'Q > 1'", "Q"),
            ("--shape 3 --name a-b -e clone", "--name a-b", "a-b"),
        ]:
            with self.subTest(call):
                done = self.mullion("check", *shlex.split(call), status=None)
                shown = re.search(r" \d \| (.*)\n   \| ( *)(\^+)", done.stdout + done.stderr)
                self.assertEqual(
                    (shown[1], shown[1][len(shown[2]) :][: len(shown[3])]), (line, marked)
                )

    def test_a_fix_is_the_options_to_type_instead(self):
        for step in ("x.unfold(0, 4, 4)", "k = 4\nx = x.unfold(0, k, k)"):
            call = ("--shape", "18", "-e", step)
            finding = self.json("check", *call, status=1)["layouts"][0]["findings"][0]
            (edit,) = finding["fix"]["edits"]
            self.assertEqual((edit["line"], edit["column"]), (2, 1))
            mended = self.rules("--shape", "18", *shlex.split(edit["replacement"]))
            self.assertNotIn("dropped-edge", mended)
        done = self.mullion("check", "--shape", "4", "-e", "contiguous()", "--diff", status=1)
        self.assertIn("\n--e 'contiguous()'\n", done.stdout)

    def test_a_fix_that_cannot_be_written_is_an_error(self):
        message = self.refusal("check", "--shape", "4", "-e", "contiguous()", "--fix")
        self.assertIn("this is not a file; use --diff", message)
        self.mullion("check", "--shape", "4", "-e", "clone()", "--fix")

    def test_bytes_that_are_not_text(self):
        self.assertIn("<command line>:", self.refusal("check", "--shape", "4", "-e", b"t\xff"))
