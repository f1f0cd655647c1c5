"""Each output format, held to its own rules, also for hostile names and text."""

import csv
import io
import json
import os
import re
import subprocess
import urllib.parse
from xml.etree import ElementTree

from harness import BAD_VIEW, CALLER, CLEAN, DROPS, MODEL, NOTED, RANGED, UNUSABLE, Case

CHECK_FORMATS = ["text", "concise", "json", "github", "sarif", "gitlab", "junit"]
REPORT_FORMATS = ["text", "json", "markdown", "csv", "html"]


class Formats(Case):
    def setUp(self):
        super().setUp()
        specs = {"calls": CALLER, "clean": CLEAN, "noted": NOTED, "ranged": RANGED}
        for name, spec in {**specs, "unusable": UNUSABLE, "view": BAD_VIEW}.items():
            self.write(f"specs/{name}.yaml", spec)
        self.write("specs/model.py", MODEL)

    def output(self, form, *words, path="specs"):
        return self.mullion("check", path, "--format", form, *words, status=2).stdout

    def test_concise(self):
        lines = self.output("concise").splitlines()
        self.assertEqual(
            [re.match(r"\S+ \S+", line)[0] for line in lines],
            [
                "specs/model.py:2:14: warning[dropped-edge]:",
                "specs/noted.yaml:3:5: note[non-contiguous]:",
                "specs/ranged.yaml:5:5: warning[dropped-edge]:",
                "specs/view.yaml:4:5: error[view-fails]:",
            ],
        )
        self.assertTrue(lines[2].endswith("(sometimes, as with --set T=9)"))

    def test_github(self):
        lines = self.output("github", path="./specs/../specs").splitlines()
        levels = [line.split()[0] for line in lines]
        self.assertEqual(levels, ["::warning", "::notice", "::warning", "::error", "::error"])
        self.assertIn("file=specs/ranged.yaml,line=5,endLine=5,col=5,endColumn=20::", lines[2])
        self.assertIn("::specs/ranged.yaml:5:5: [dropped-edge] ", lines[2])
        self.assertRegex(lines[2], "%0Awhen: .*%25 4")
        self.assertIn("(unusable-spec),file=specs/unusable.yaml,line=3", lines[4])

    def test_github_gives_no_columns_for_several_lines(self):
        self.write("a.yaml", "input: {shape: [18]}\nsteps: |\n  x = x.unfold(\n    0, 4, 4)\n")
        done = self.mullion("check", "a.yaml", "--format", "github", status=1)
        self.assertIn("line=3,endLine=4::", done.stdout)

    def test_gitlab(self):
        issues = json.loads(self.output("gitlab", path=self.folder / "specs"))
        self.assertEqual(
            [(i["check_name"], i["severity"], i["location"]["path"]) for i in issues],
            [
                ("dropped-edge", "major", "specs/model.py"),
                ("non-contiguous", "info", "specs/noted.yaml"),
                ("dropped-edge", "major", "specs/ranged.yaml"),
                ("view-fails", "critical", "specs/view.yaml"),
                ("unusable-spec", "blocker", "specs/unusable.yaml"),
            ],
        )
        self.assertEqual([i["location"]["lines"]["begin"] for i in issues], [2, 3, 5, 4, 3])

    def test_junit(self):
        for words, failures in {(): 3, ("--fail-on=never",): 3, ("--fail-on=error",): 1}.items():
            suites = ElementTree.fromstring(self.output("junit", *words))
            self.assertEqual(len(suites), 6)
            self.assertEqual(len(suites.findall(".//failure")), failures)
            for suite in suites:
                counts = [int(suite.get(key)) for key in ("tests", "failures", "errors")]
                tags = ("testcase", "failure", "error")
                self.assertEqual(counts, [len(suite.findall(f".//{tag}")) for tag in tags])

    def test_sarif(self):
        log = json.loads(self.output("sarif"))
        (run,) = log["runs"]
        self.assertEqual((log["version"], run["columnKind"]), ("2.1.0", "unicodeCodePoints"))
        *findings, unusable = run["results"]
        for result in findings:
            rule = run["tool"]["driver"]["rules"][result["ruleIndex"]]
            self.assertEqual(rule["id"], result["ruleId"])
            self.assertIn(f"mullion explain {rule['id']}", rule["help"]["text"])
        self.assertEqual(
            unusable["ruleId"], run["tool"]["driver"]["rules"][unusable["ruleIndex"]]["id"]
        )
        self.assertIn("specs/unusable.yaml", json.dumps(unusable["locations"]))
        self.assertEqual([call["id"] for call in run["results"][0]["relatedLocations"]], [1, 2])
        (invocation,) = run["invocations"]
        self.assertTrue(invocation["executionSuccessful"])
        self.assertEqual(len(invocation["toolExecutionNotifications"]), 1)

    def test_a_sarif_run_that_read_nothing_has_failed(self):
        (self.folder / "empty").mkdir()
        (run,) = json.loads(self.output("sarif", path="empty"))["runs"]
        self.assertEqual(
            (run["results"], run["invocations"][0]["executionSuccessful"]), ([], False)
        )

    def test_sarif_has_the_line_hash_that_code_scanning_computes(self):
        text = "---\r\n".join([DROPS.replace("4)", "4)\t# é𝄞")] * 5)
        self.write("a.yaml", text)
        log = json.loads(self.mullion("check", "a.yaml", "--format", "sarif", status=1).stdout)
        lines = re.sub("[ \t\r]", "", text).splitlines(keepends=True)
        values = []
        for number in range(len(lines)):
            rest = ("".join(lines[number:]) + "\uffff" + "\0" * 100).encode("utf-16-le")
            units = memoryview(rest).cast("H")[:100]
            values.append(sum(unit * 37 ** (99 - i) for i, unit in enumerate(units)) % 2**64)
        self.assertEqual(
            [
                r["partialFingerprints"]["primaryLocationLineHash"]
                for r in log["runs"][0]["results"]
            ],
            [f"{values[i]:x}:{values[: i + 1].count(values[i])}" for i in range(2, len(lines), 4)],
        )

    def test_junit_cases_have_identities_of_their_own(self):
        self.write("specs/twins.yaml", "---\n".join([DROPS, DROPS, CLEAN, CLEAN]))
        self.write("specs/other/twins.yaml", DROPS)
        cases = ElementTree.fromstring(self.output("junit")).findall(".//testcase")
        self.assertEqual(len({(case.get("classname"), case.get("name")) for case in cases}), 11)

    def test_a_sarif_fix_applies_by_code_points(self):
        spec = "{description: é𝄞, input: {shape: [4, 6]}, steps: [t(), view(24)]}"
        self.write("a.yaml", spec)
        log = json.loads(self.mullion("check", "a.yaml", "--format", "sarif", status=1).stdout)
        (change,) = log["runs"][0]["results"][0]["fixes"][0]["artifactChanges"]
        for edit in reversed(change["replacements"]):
            start, end = (edit["deletedRegion"][key] - 1 for key in ("startColumn", "endColumn"))
            spec = spec[:start] + edit["insertedContent"]["text"] + spec[end:]
        self.write("a.yaml", spec)
        self.assertEqual(self.rules("a.yaml"), ["hidden-copy"])

    def test_a_file_outside_the_working_folder(self):
        (self.folder / "elsewhere").mkdir()
        for path, uri in {
            "../specs/view.yaml": "../specs/view.yaml",
            self.folder / "specs/view.yaml": (self.folder / "specs/view.yaml").as_uri(),
        }.items():
            done = self.mullion(
                "check", path, "--format=sarif", cwd=self.folder / "elsewhere", status=1
            )
            self.assertIn(f'"uri": "{uri}"', done.stdout)

    def test_every_format_says_that_no_layout_was_found(self):
        (self.folder / "empty").mkdir()
        for form in CHECK_FORMATS[2:]:
            self.assertIn("no layout found", self.output(form, path="empty"))

    def test_fingerprints_survive_moving_lines_and_are_unique(self):
        def fingerprints(path):
            issues = json.loads(self.output("gitlab", path=path))
            results = json.loads(self.output("sarif", path=path))["runs"][0]["results"]
            marks = [issue["fingerprint"] for issue in issues]
            self.assertEqual(marks, [r["partialFingerprints"]["mullion/v1"] for r in results])
            return marks

        twins = "---\n".join([DROPS] * 40)
        self.write("specs/twins.yaml", twins)
        before = fingerprints("specs")
        self.assertEqual(len(set(before)), len(before))
        self.write("specs/twins.yaml", "# moved\n\n" + twins.replace("0, 4, 4", "0,4,4"))
        self.write("specs/view.yaml", BAD_VIEW.replace("steps:\n", "steps:\n  - unsqueeze(0)[0]\n"))
        self.write("specs/model.py", "import torch\n\n" + MODEL)
        self.write("specs/unusable.yaml", "\n" + UNUSABLE)
        self.assertEqual(fingerprints("./specs/"), before)

    def test_reports_name_every_layout_and_error(self):
        for form in REPORT_FORMATS:
            with self.subTest(form):
                done = self.mullion("report", "specs", "--format", form, status=2)
                self.assertRegex(done.stdout, "(?s)calls.*clean.*noted.*ranged.*view")
                self.assertIn("specs/unusable.yaml:3:5: ", done.stderr)


class TextStaysText(Case):
    NAME = "::a,b%0A <i>&\"'\n::error::\x1b[2J\u202e ##[error]"
    AXIS = r"<script>{0}[a](b)]]>\e[2J\n::error::x ##[error] ##vso[task.x] \u202e\x9b"

    def setUp(self):
        super().setUp()
        self.write(
            f"{self.NAME}.yaml",
            f'description: "{self.AXIS}"\ninput: {{shape: [18], axes: ["{self.AXIS}"]}}\n'
            "steps:\n  - unfold(0, 4, 4)  # ##[error] \u202e <b>\n",
        )
        self.write(f"{self.NAME}2.yaml", f'"{self.AXIS}": 1\n{CLEAN}')
        self.write(os.fsdecode(b"not\xffutf8.yaml"), DROPS)

    def output(self, command, form):
        done = self.mullion(command, ".", "--format", form, status=2)
        self.assertNotRegex(
            done.stdout + done.stderr, r"[\x00-\x09\x0b\x0c\x0e-\x1f\x7f-\x9f\u202e]"
        )
        self.assertNotRegex(done.stdout + done.stderr, r"##(vso)?\[")
        self.assertNotRegex(done.stderr + (done.stdout if form != "github" else ""), r"(?m)^\s*::")
        return done.stdout

    def test_lines_stay_lines(self):
        self.assertEqual(len(self.output("check", "concise").splitlines()), 2)
        self.assertIn(r"\x1b[2J", self.output("check", "text"))
        self.assertIn(r"\x1b[2J", self.output("report", "text"))

    def test_json_keeps_the_text(self):
        layouts = json.loads(self.output("check", "json"))["layouts"]
        self.assertEqual([x["file"] for x in layouts], [f"{self.NAME}.yaml", "not\ufffdutf8.yaml"])
        issues = json.loads(self.output("check", "gitlab"))
        self.assertEqual(issues[0]["location"]["path"], f"{self.NAME}.yaml")

    def test_sarif_has_no_links_or_placeholders(self):
        result = json.loads(self.output("check", "sarif"))["runs"][0]["results"][0]
        uri = result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]
        self.assertRegex(uri, r"^[\w%.-]+$")
        self.assertEqual(urllib.parse.unquote(uri), f"{self.NAME}.yaml")
        self.assertNotRegex(result["message"]["text"], r"\]\(|(?<!\{)\{0\}")

    def test_github_gets_one_command_for_each(self):
        lines = self.output("check", "github").splitlines()
        self.assertEqual(len(lines), 3)
        self.assertIn(",file=%3A%3Aa%2Cb%250A <i>&\"'%0A%3A%3Aerror", lines[0])

    def test_markup(self):
        suites = ElementTree.fromstring(self.output("check", "junit"))
        self.assertIn("<i>&\"'\n", suites[0].get("name"))
        for form in ("html", "markdown"):
            self.assertNotRegex(self.output("report", form), r"(?<!\\)<script>\{0|(?<!\\)<i>&")
        rows = list(csv.reader(io.StringIO(self.output("report", "csv"))))
        self.assertEqual({len(row) for row in rows}, {len(rows[0])})


class Snippets(Case):
    def test_a_long_chain_of_calls_keeps_its_ends(self):
        callers = "".join(f"def f{n}(x):\n    return f{n - 1}(x)\n" for n in range(1, 10))
        self.write("model.py", MODEL.replace("outer", "f0") + "\n" * 100 + callers)
        self.write("a.yaml", CALLER.replace("outer", "f9"))
        places = re.findall(r"(?m)^   --> (.*):\d+$", self.mullion("check", ".", status=1).stdout)
        lines = [f"model.py:{line}" for line in (2, 6, 108, 110, 112, 114)]
        self.assertEqual(places, [*lines, "a.yaml:4"])

    def test_a_long_line_is_cut_between_characters(self):
        for padding in ("", "a", "aa"):
            around = "窓" * 80 + padding
            self.write(
                "a.yaml",
                f"{{description: {around}, input: {{shape: [4, 6]}}, steps: [t()]}} # {around}",
            )
            lines = self.mullion("check", "a.yaml").stdout.replace("窓", "ww").splitlines()
            self.assertRegex(lines[3], r"^ 1 \| \.\.\.w+a*, input.* # w+\.\.\.$")
            self.assertEqual(lines[4].index("^^^ "), lines[3].index("t()"))

    def test_controls_in_python_source_are_spelt_out(self):
        self.write("a.yaml", CALLER)
        self.write("model.py", MODEL.replace("4, 4)", "4, 4)  # \x1b]0;title\x07"))
        for words in ((), ("--diff", "--unsafe-fixes")):
            shown = self.mullion("check", ".", *words, status=1).stdout
            self.assertIn(r"# \x1b]0;title\x07", shown)


class Undecided(Case):
    SIZES = ("--shape=A,B", "--param=A=1..9999", "--param=B=1..9999")
    LAYOUT = (*SIZES, "--step=view(-1, A + 7)", "--work-limit=1")

    def test_rounding_is_not_blamed_on_the_work_limit(self):
        spec = "input: {shape: [4]}\nsteps: [round(), round()]\nexpect: {same_as: [round()]}"
        self.write("rounds.yaml", spec)
        shown = self.mullion("check", "rounds.yaml", status=1).stdout
        self.assertIn("when: unknown: rounding or sums decide it", shown)

    def test_unknown_has_no_witness(self):
        findings = self.json("check", *self.LAYOUT, status=1)["layouts"][0]["findings"]
        self.assertEqual({x["witness"] for x in findings if x["when"] == "unknown"}, {None})
        done = self.mullion("check", *self.LAYOUT, "--format=concise", status=1)
        self.assertIn(" (unknown)\n", done.stdout)

    def test_fit_does_not_say_that_nothing_fits(self):
        shown = self.mullion("fit", *self.LAYOUT, "--for=A", status=1).stdout
        self.assertRegex(shown, "(?s)no value of A is known to fit.*raise --work-limit")
        (answer,) = self.json("fit", *self.LAYOUT, "--for=A", status=1)["layouts"]
        self.assertEqual((answer["exact"], answer["any"], answer["period"]), (False, False, None))


class Terminal(Case):
    def test_colour_only_on_a_terminal(self):
        self.write("a.yaml", BAD_VIEW)
        self.write("b.yaml", UNUSABLE)
        for words in (("check", "a.yaml"), ("check", "b.yaml"), ("check", "a.yaml", "--diff")):
            self.assertIn("\x1b[1;31m", self.on_terminal(*words))
            self.assertIn("\x1b[1;31m", self.on_terminal(*words, env={"NO_COLOR": ""}))
            for env in ({"NO_COLOR": "1"}, {"TERM": "dumb"}):
                self.assertNotRegex(self.on_terminal(*words, env=env), "\x1b\\[[0-9;]+m")
            self.assertNotRegex(self.on_terminal(*words, "--color=never"), "\x1b\\[[0-9;]+m")
        plain = self.mullion("check", "a.yaml", status=1).stdout
        painted = self.mullion("check", "a.yaml", "--color=always", status=1).stdout
        self.assertNotEqual(painted, plain)
        self.assertEqual(re.sub("\x1b\\[[0-9;]+m", "", painted), plain)

    def test_a_long_run_shows_progress_and_takes_it_away(self):
        self.write("é.yaml", CLEAN)
        process, terminal = self.start_on_terminal("check", "é.yaml", "-", stdin=subprocess.PIPE)
        with process:
            self.assertIn("file 2 of 2", self.read_terminal(terminal, until=b" s)"))
            process.stdin.write(CLEAN.encode())
            process.stdin.close()
            rest = self.read_terminal(terminal)
        self.assertTrue(rest.endswith("\r\x1b[KChecked 2 layouts: no findings.\r\n"), rest)
