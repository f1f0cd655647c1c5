"""Help, the man page, completions and the pages under docs/ say what the program does."""

import json
import re
import shlex
import shutil
import unittest

from harness import CLEAN, MULLION, ROOT, UNUSABLE, Case, code_block

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), ROOT / "specs/README.md"]
TILES = (
    "params:\n  N: {min: 1, max: 4, default: 1}\n  H: {min: 8, max: 1200, default: 16}\n"
    "input: {shape: [N, H]}\nsteps:\n  - unfold(1, 4, 4)\n"
)
SWIN = "def window_partition(x, k):\n    return x.unfold(0, k, k)\n"
MAIN = (
    '#include <stdio.h>\n#include "tiles.h"\n'
    'int main(void) { return printf("%zu", tiles_dst_len()) < 0; }\n'
)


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
        self.assertEqual(len(self.commands()), 12)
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
        docs = (ROOT / "docs/cli.md").read_text()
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
        docs = (ROOT / "docs/cli.md").read_text()
        fit = self.json("fit", "tiles.yaml", "--for=H")
        for key in keys([self.json("report", "tiles.yaml"), fit]) - {"N", "H"}:
            self.assertRegex(docs, f'[`".]{key}[`"]')


class Pages(Case):
    def follow(self, page):
        """Saves each block that starts with a file's name, and types each command."""
        shutil.copytree(ROOT / "specs", self.folder / "specs", dirs_exist_ok=True)
        for language, block in re.findall(r"(?s)```(\w*)\n(.*?)```", page.read_text()):
            if name := re.match(r"# (\w+\.\w+)\n", block):
                self.write(name[1], block)
            for session in re.split(r"(?m)^\$ ", block)[1:] if language == "console" else []:
                command, *lines = session.splitlines()
                printed = self.run_program("sh", "-c", f"exec 2>&1; {command}", status=None).stdout
                shown = "".join(
                    r"(?:.*\n)*?" if line == "..." else re.escape(line) + r"\n" for line in lines
                )
                self.assertRegex(printed, rf"\A{shown}\Z", command)

    def test_the_pages_show_what_the_program_prints(self):
        pages = [page for page in PAGES if "```console" in page.read_text()]
        self.assertGreaterEqual(len(pages), 4)
        for page in pages:
            with self.subTest(page.name):
                self.follow(page)

    def test_the_loop_of_the_readme_is_the_one_that_is_checked(self):
        loop = code_block("../README.md", "python", "def ")
        self.assertIn(loop, (ROOT / "specs/mistakes/tiler.py").read_text())

    def test_the_commands_of_the_readme_run(self):
        shutil.copytree(ROOT / "specs", self.folder / "specs")
        commands = re.findall(
            r"(?m)^\| `mullion (?!bench)(.*?)` \|", (ROOT / "README.md").read_text()
        )
        self.assertGreaterEqual(len(commands), 6)
        for command in commands:
            self.mullion(*shlex.split(command), status=int(command.startswith(("check", "scan"))))

    def test_every_link_leads_somewhere(self):
        for page in PAGES:
            prose = re.sub(r"(?s)```.*?```", "", page.read_text())
            for path, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", prose):
                with self.subTest(page=page.name, link=f"{path}#{anchor}"):
                    target = page.parent / path if path else page
                    self.assertTrue(target.exists())
                    if anchor:
                        headings = re.findall(r"(?m)^#+ (.*)", target.read_text().lower())
                        self.assertIn(
                            anchor, [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]
                        )


class Rules(Documents):
    def test_the_reference_page_is_current(self):
        page = self.mullion("explain", "--format", "markdown").stdout
        self.assertEqual((ROOT / "docs/rules.md").read_text(), page, "run `make docs`")
        self.assertIn(self.mullion("explain", "gap", "--format", "markdown").stdout, page)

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


class Snippets(Case):
    def setUp(self):
        super().setUp()
        self.write("specs/tiles.yaml", CLEAN)
        self.write("main.c", MAIN)

    def follow_changes(self, build, program):
        """The program follows the spec, and an edit that changes no code compiles nothing."""
        self.run_program(*build)
        self.assertEqual(self.run_program(program).stdout, "64")
        self.assertNotIn("tiles.stamp", self.run_program(*build).stdout)
        self.write("specs/tiles.yaml", CLEAN.replace("16", "32"))
        self.run_program(*build)
        self.assertEqual(self.run_program(program).stdout, "128")
        built = (self.folder / program).stat().st_mtime_ns
        self.write("specs/tiles.yaml", CLEAN.replace("16", "32") + "# a comment\n")
        self.assertIn("up to date", self.run_program(*build).stdout)
        self.assertEqual((self.folder / program).stat().st_mtime_ns, built)

    def test_make(self):
        self.write("Makefile", code_block("ci.md", "make", "mullion gen"))
        self.follow_changes(("make", "-j2"), "./app")

    @unittest.skipUnless(shutil.which("cmake"), "needs CMake")
    def test_cmake(self):
        self.write("CMakeLists.txt", code_block("ci.md", "cmake", "mullion_kernel"))
        self.run_program("cmake", "-B", "build")
        self.follow_changes(("cmake", "--build", "build"), "build/app")

    def test_the_commands_for_ci_services(self):
        self.mullion("gen", "specs", "-o", "generated")
        blocks = [code_block("ci.md", "yaml", mark) for mark in ("runs-on", "codequality")]
        for block in (*blocks, code_block("reports.md", "sh", "--against")):
            for line in re.findall(r"mullion (?:check|gen|report) .*", block):
                self.run_program("sh", "-c", line, env={"GITHUB_STEP_SUMMARY": "summary.md"})
        made = {"summary.md", "mullion.sarif", "code-quality.json", "junit.xml", "report.html"}
        self.assertLessEqual(made, {name for name, content in self.snapshot().items() if content})

    def test_ci_services_get_their_reports_when_a_spec_is_unusable(self):
        self.write("specs/unusable.yaml", UNUSABLE)
        github = code_block("ci.md", "yaml", "upload-sarif").split("run: |")[1].split("- if")[0]
        gitlab = code_block("ci.md", "yaml", "codequality").split("  script:")[1]
        for block, status in ((github, 0), (gitlab, 2)):
            script = "\n".join(re.findall(r"mullion (?:check|report) .*", block))
            self.run_program(
                "sh", "-ec", script, status=status, env={"GITHUB_STEP_SUMMARY": "summary.md"}
            )
        for name in (
            "summary.md",
            "mullion.sarif",
            "code-quality.json",
            "junit.xml",
            "report.html",
        ):
            self.assertIn("unusable.yaml", self.read(name))
