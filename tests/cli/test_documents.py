"""Help, the man page, completions and the reference pages say what the program does."""

import json
import re
import shlex
import shutil
import unittest

from harness import CLEAN, MULLION, ROOT, Case

TILES = (
    "params:\n  N: {min: 1, max: 4, default: 1}\n  H: {min: 8, max: 1200, default: 16}\n"
    "input: {shape: [N, H]}\nsteps:\n  - unfold(1, 4, 4)\n"
)
SWIN = "def window_partition(x, k):\n    return x.unfold(0, k, k)\n"


class Documents(Case):
    def commands(self):
        return re.findall(r"(?m)^  ([a-z]+)  ", self.mullion("--help").stdout)

    def options(self, command):
        help_text = self.mullion(command, "-h").stdout
        return re.findall(r"(?m)^  (?:-\w, )?(--[a-z-]+)", help_text)


class Help(Documents):
    def test_version(self):
        header = (ROOT / "analyzer/base/version.h").read_text()
        version = re.search('"(.*)"', header)[1]
        for flag in ("--version", "-V"):
            self.assertEqual(self.mullion(flag).stdout, f"mullion {version}\n")

    def test_every_example_runs(self):
        self.assertEqual(len(self.commands()), 13)
        self.assertEqual(self.mullion("help").stdout, self.mullion("-h").stdout)
        self.write("specs/a.yaml", CLEAN)
        self.write("swin.py", SWIN)
        self.mullion("report", "specs", "--format=json", "-o", "old.json")
        for command in self.commands():
            help_text = self.mullion("help", command).stdout
            self.assertEqual(help_text, self.mullion(command, "--help").stdout)
            examples = re.findall(
                r"(?m)^  (?:source <\()?mullion ([^|>\n]*?)\)?(?: [|>].*)?$", help_text
            )
            self.assertTrue(examples, command)
            for example in examples if command != "bench" else []:
                with self.subTest(example):
                    tiles = self.write("tiles.yaml", TILES)
                    if command == "init":
                        tiles.unlink()
                    done = self.mullion(*shlex.split(example), status=None)
                    self.assertIn(done.returncode, (0, 1), done.stderr)

    def test_the_man_page_and_the_docs_have_every_option(self):
        page = self.mullion("man").stdout.replace("\\-", "-")
        docs = (ROOT / "docs/reference/cli.md").read_text()
        for command in self.commands():
            for word in (f"mullion {command}", *self.options(command)):
                self.assertIn(word, page)
                self.assertIn(word, docs)

    @unittest.skipUnless(shutil.which("groff"), "needs groff")
    def test_the_man_page_is_sound(self):
        page = self.mullion("man").stdout.encode()
        self.assertEqual(self.run_program("groff", "-man", "-ww", "-z", input=page).stderr, "")

    def test_the_docs_have_every_json_field(self):
        def keys(value):
            members = value.items() if isinstance(value, dict) else []
            items = value if isinstance(value, list) else [member for _, member in members]
            return {key for key, _ in members}.union(*map(keys, items))

        self.write("tiles.yaml", TILES)
        docs = (ROOT / "docs/reference/json.md").read_text()
        fit = self.json("fit", "tiles.yaml", "--for=H")
        scan = self.json("scan", ROOT / "specs/mistakes", status=1)
        for key in keys([self.json("report", "tiles.yaml"), fit, scan]) - {"N", "H", "W"}:
            self.assertRegex(docs, f'[`".]{key}[`"]')


class Rules(Documents):
    def test_the_reference_page_has_each_rule(self):
        full = self.mullion("explain", "--format", "markdown").stdout
        self.assertIn(self.mullion("explain", "gap", "--format", "markdown").stdout, full)
        rows = []
        for rule, rest in re.findall(r"(?m)^\| \[`(.*?)`\]\S*(.*)", full):
            mark = "†" * ("no proof" in " ".join(self.mullion("explain", rule).stdout.split()))
            rows.append(f"| [`{rule}`](../../specs/mistakes/{rule}.yaml){mark}{rest}")
        page = (ROOT / "docs/reference/rules.md").read_text()
        self.assertEqual(page[page.index("| [") :], "\n".join(rows) + "\n")

    def test_each_explanation_has_an_example_that_shows_the_rule(self):
        rules = re.findall(
            r"(?m)^([a-z-]+) +(?:error|warning|note|by size)", self.mullion("explain").stdout
        )
        self.assertGreaterEqual(len(rules), 27)
        for rule in rules:
            with self.subTest(rule):
                text = self.mullion("explain", rule).stdout
                example = re.search(r"(?s)Example:\n(.*)\nUsual fixes:\n +\S", text)[1]
                self.assertIn(rule, self.rules("-", input=example.encode(), status=None))


class Steps(Case):
    def test_one_name_gives_each_of_its_meanings(self):
        text = self.mullion("steps", "pad").stdout
        self.assertEqual(
            re.findall(r"(?m)^(\S+) \((\w+)", text), [("F.pad", "pad"), ("np.pad", "pad_width")]
        )
        self.assertEqual(self.mullion("steps", "torch.nn.functional.pad").stdout, text)
        self.assertIn("x.T, a.T\n", self.mullion("steps", "T").stdout)
        self.assertIn("did you mean `unfold`", self.refusal("steps", "unfodl"))
        self.assertIn("`embedding` is not in the table", self.refusal("steps", "embedding"))

    def test_the_list_has_the_steps_that_the_page_names(self):
        listed = self.mullion("steps").stdout
        self.assertNotIn("__add__", listed)
        page = (ROOT / "docs/reference/steps.md").read_text()
        names = re.findall(r"`(.*?)`", page[page.index("| Kind") : page.index("| Computation")])
        self.assertGreater(len(names), 40)
        for name in names:
            self.assertRegex(listed, rf"\b{re.escape(name)}(,| \()")


class Starting(Case):
    def test_init_writes_a_spec_that_checks_clean(self):
        for words, path in {
            (): "layout.yaml",
            ("new/a.yml",): "new/a.yml",
            ("-ob.yaml",): "b.yaml",
        }.items():
            self.assertIn(f"mullion check {path}", self.mullion("init", *words).stdout)
            self.mullion("check", path)
        self.assertEqual(self.mullion("init", "-").stdout, self.read("layout.yaml"))

    def test_init_for_python(self):
        self.write("models/swin.py", SWIN)
        self.write("plain.py", "def add(a, b):\n    return a + b\n")
        self.write("broken.py", "def add(a, b:\n")
        listing = self.mullion("init", "models/swin.py").stdout
        self.assertIn("models/swin.py:1: window_partition (unfold)\n", listing)
        self.assertIn("No function", self.mullion("init", "plain.py").stdout)
        self.assertIn("broken.py:1:", self.refusal("init", "broken.py"))
        self.assertIn("No such file", self.refusal("init", "gone.py::f"))
        self.assertIn("window_partition", self.refusal("init", "models/swin.py::window_partiton"))
        for words, path, way in [
            ((), "window_partition.yaml", "models/swin.py"),
            (("-o", "specs/a.yaml"), "specs/a.yaml", "../models/swin.py"),
            (("-o", "models/a.yaml"), "models/a.yaml", "swin.py"),
        ]:
            self.mullion("init", "models/swin.py::window_partition", *words)
            self.assertRegex(self.read(path), f"(?m)^python: ['\"]?{way}")
            self.assertEqual(len(self.names(path, "--fail-on=never")), 1)

    def test_schemas(self):
        self.assertIn("steps", json.loads(self.mullion("schema").stdout)["properties"])
        self.assertIn("exclude", json.loads(self.mullion("schema", "config").stdout)["properties"])


class Completions(Documents):
    EXPECTED = {
        "che": ["check"],
        "check --fo": ["--format"],
        "check --format g": ["github", "gitlab"],
        "report --format h": ["html"],
        "check --select dr": ["dropped-edge"],
        "explain ga": ["gap"],
        "check t": ["tiles.yaml"],
    }

    def test_every_option_is_offered(self):
        scripts = {
            shell: self.mullion("completions", shell).stdout for shell in ("bash", "zsh", "fish")
        }
        for command in self.commands():
            for option in self.options(command):
                self.assertIn(option, scripts["bash"])
                self.assertIn(f"'*{option}", scripts["zsh"])
                self.assertIn(f"{command}' -l {option[2:]} ", scripts["fish"])

    @unittest.skipUnless(shutil.which("bash"), "needs bash")
    def test_bash(self):
        self.write("tiles.yaml", CLEAN)
        for line, offers in self.EXPECTED.items():
            script = (
                f"source <({MULLION} completions bash); COMP_WORDS=(mullion {line}); "
                f'COMP_CWORD={len(line.split())}; _mullion; echo "${{COMPREPLY[@]}}"'
            )
            self.assertEqual(self.run_program("bash", "-c", script).stdout.split(), offers)

    @unittest.skipUnless(shutil.which("fish"), "needs fish")
    def test_fish(self):
        self.write("tiles.yaml", CLEAN)
        for line, offers in self.EXPECTED.items():
            script = f"{MULLION} completions fish | source; complete -C 'mullion {line}'"
            done = self.run_program("fish", "-N", "-c", script, env={"HOME": str(self.folder)})
            self.assertEqual([x.split("\t")[0] for x in done.stdout.splitlines()], offers)

    @unittest.skipUnless(shutil.which("zsh"), "needs zsh")
    def test_zsh(self):
        script = f"autoload compinit; compinit -u -D; source <({MULLION} completions zsh); "
        done = self.run_program("zsh", "-fc", script + "echo $_comps[mullion]")
        self.assertEqual((done.stdout, done.stderr), ("_mullion\n", ""))
