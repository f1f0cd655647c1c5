"""Follows the README and the pages under docs/ as a reader would."""

import importlib.util
import re
import shutil
import sys
import unittest

from harness import CLEAN, ROOT, SANITIZED, UNUSABLE, Case, code_block

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), ROOT / "specs/README.md"]
MANUAL = [
    ROOT / "README.md",
    *(p for p in ROOT.glob("docs/**/*.md") if p.parent.name != "internals"),
]
GITHUB = code_block("guides/lint.md", "yaml", "upload-sarif")
GITLAB = code_block("reference/ci.md", "yaml", "codequality")
MAIN = (
    '#include <stdio.h>\n#include "tiles.h"\n'
    'int main(void) { return printf("%zu", tiles_dst_len()) < 0; }\n'
)

# The programs that a page may call although `make deps` does not install what they need.
IS_AVAILABLE = {
    "python3": importlib.util.find_spec("numpy") is not None,
    "nvcc": shutil.which("nvcc") is not None and not SANITIZED,
}


def blocks(page):
    return re.findall(r"(?s)```(\w*)\n(.*?)```", page.read_text())


def links(page):
    prose = re.sub(r"(?s)```.*?```", "", page.read_text())
    for path, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", prose):
        yield page.parent / path if path else page, anchor


def file_name(block):
    name = re.match(r"# ([\w./-]+)\n", block)
    return name and name[1]


class Pages(Case):
    def type_session(self, session):
        """`...` stands for any lines. A command may fail only by finding something."""
        command, *lines = session.splitlines()
        if not IS_AVAILABLE.get(command.split()[0], True):
            return
        script = f'python3() {{ "$PYTHON" "$@"; }}; exec 2>&1; {command}'
        env = {"PYTHON": sys.executable, "MULLION_CACHE": str(self.folder / "cache")}
        done = self.run_program("sh", "-c", script, status=None, env=env)
        shown = "".join(
            r"(?:.*\n)*?" if line == "..." else re.escape(line) + r"\n" for line in lines
        )
        self.assertRegex(done.stdout, rf"\A{shown}\Z", command)
        finds = command.startswith(("mullion check", "mullion scan")) or "--max-growth" in command
        self.assertIn(done.returncode, (0, 1) if finds else (0,), command + "\n" + done.stdout)

    def follow(self, page):
        for folder in ("specs", "docs/example"):
            shutil.copytree(ROOT / folder, self.folder / folder)
        for language, block in blocks(page):
            if name := file_name(block):
                self.write(name, block)
            elif language == "console":
                for session in re.split(r"(?m)^\$ ", block)[1:]:
                    self.type_session(session)

    def test_the_pages_show_what_the_program_prints(self):
        for page in PAGES:
            with self.subTest(page.name):
                self.setUp()
                self.follow(page)

    def test_every_other_block_is_quoted_from_a_file_that_the_page_links_to(self):
        """The `sh` blocks install the program, and installation.py runs them."""
        for page in MANUAL:
            files = [path for path, _ in links(page) if path.suffix in (".c", ".py", ".yaml")]
            for language, block in blocks(page):
                if language == "sh":
                    self.assertIn(page.name, ("README.md", "install.md"))
                elif language != "console" and not file_name(block):
                    lines = set(block.splitlines())
                    self.assertTrue(
                        any(lines <= set(file.read_text().splitlines()) for file in files), block
                    )

    def test_every_link_leads_somewhere(self):
        for page in PAGES:
            for target, anchor in links(page):
                with self.subTest(page=page.name, link=f"{target.name}#{anchor}"):
                    self.assertTrue(target.exists())
                    if anchor:
                        headings = re.findall(r"(?m)^#+ (.*)", target.read_text().lower())
                        self.assertIn(
                            anchor, [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]
                        )

    def test_every_path_into_the_source_exists(self):
        for page in PAGES:
            for path in re.findall(
                r"`((?:analyzer|bench|cli|codegen|tests)/[a-z_./-]*)`", page.read_text()
            ):
                self.assertTrue((ROOT / path).exists(), f"{path} in {page.name}")

    def test_the_readme_leads_to_every_page(self):
        linked = {target.resolve() for target, _ in links(ROOT / "README.md")}
        self.assertEqual(set(MANUAL[1:]) - linked, set())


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
        self.write("Makefile", code_block("reference/ci.md", "make", "mullion gen"))
        self.follow_changes(("make", "-j2"), "./app")

    @unittest.skipUnless(shutil.which("cmake"), "needs CMake")
    def test_cmake(self):
        self.write("CMakeLists.txt", code_block("reference/ci.md", "cmake", "mullion_kernel"))
        self.run_program("cmake", "-B", "build")
        self.follow_changes(("cmake", "--build", "build"), "build/app")

    def test_the_commands_for_ci_services(self):
        self.write("src/model.py", "def cut(x):\n    return x.unfold(0, 4, 1)\n")
        for line in re.findall(r"mullion (?:scan|check|report) .*", GITHUB + GITLAB):
            self.run_program("sh", "-c", line, env={"GITHUB_STEP_SUMMARY": "summary.md"})
        made = {"summary.md", "mullion.sarif", "code-quality.json", "junit.xml", "report.html"}
        self.assertLessEqual(made, {name for name, content in self.snapshot().items() if content})

    def test_ci_services_get_their_reports_when_a_spec_is_unusable(self):
        self.write("specs/unusable.yaml", UNUSABLE)
        github = GITHUB.split("run: |")[1].split("- if")[0]
        gitlab = GITLAB.split("  script:")[1]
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
