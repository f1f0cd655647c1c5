"""Builds the program from the tarball, the .deb and a clone, and runs it away from its source."""

import os
import re
import shutil
import sys
import unittest

from harness import CLEAN, DROPS, ROOT, Case, code_block

MAKE = ("make", "-s", f"-j{os.cpu_count()}", "CFLAGS=-O1")


class Installation(Case):
    def unpack_tarball(self):
        self.run_program("make", "-s", "dist", f"BUILD={self.folder}/dist", cwd=ROOT)
        (tarball,) = (self.folder / "dist").iterdir()
        self.run_program("tar", "xf", tarball)
        return self.folder / tarball.name.removesuffix(".tar.gz")

    def installed(self, folder):
        return sorted(name for name in self.snapshot() if name.startswith(folder))

    def do_the_main_job(self, program):
        self.write("work/tiles.yaml", DROPS)
        done = self.run_program(program, "check", "work", status=1)
        self.assertIn("warning[dropped-edge]", done.stdout)
        self.assertIn("<svg", self.run_program(program, "report", "work", "--format=html").stdout)
        self.run_program(program, "gen", "work", "-o", "work")
        self.run_program("cc", "work/tiles_test.c", "work/tiles.c", "-lcmocka", "-lm")
        self.run_program("./a.out")

    def test_from_the_tarball(self):
        source = self.unpack_tarball()
        where = (f"DESTDIR={self.folder}/staged root", "PREFIX=/opt/m")
        self.run_program(*MAKE, "install", *where, cwd=source)
        self.assertEqual(len(self.installed("staged root/opt/m/")), 7)
        hidden = source.rename(self.folder / "hidden")
        self.do_the_main_job("staged root/opt/m/bin/mullion")
        self.run_program(*MAKE, "uninstall", "dist", *where, cwd=hidden)
        self.assertEqual(self.installed("staged root"), [])

    def test_as_the_pages_say(self):
        source = self.unpack_tarball()
        self.run_program(sys.executable, "-m", "venv", "env")
        pages = (ROOT / "README.md").read_text() + (ROOT / "docs/install.md").read_text()
        lines = "".join(re.findall(r"(?s)```sh\n(.*?)```", pages)).splitlines()
        lines.remove("make test")  # CI runs it
        env = {"HOME": str(self.folder), "CFLAGS": "-O1", "PIP_NO_INDEX": "1"}
        for line in lines:
            self.run_program("sh", "-ec", f". ../env/bin/activate; {line}", cwd=source, env=env)
        self.do_the_main_job(".local/bin/mullion")
        self.do_the_main_job("env/bin/mullion")

    @unittest.skipUnless((ROOT / ".git").exists(), "needs a clone")
    def test_from_a_git_url_with_pip(self):
        self.run_program(sys.executable, "-m", "venv", "env")
        self.run_program("env/bin/pip", "install", "--no-index", f"git+{ROOT.as_uri()}")
        self.run_program("env/bin/python", "-m", "mullion", "--version")
        self.do_the_main_job("env/bin/mullion")

    @unittest.skipUnless(shutil.which("dpkg-shlibdeps"), "needs dpkg-dev")
    def test_from_the_package(self):
        source = self.unpack_tarball()
        self.run_program(*MAKE, "deb", cwd=source)
        (package,) = source.glob("build/*.deb")
        needs = self.run_program("dpkg-deb", "--field", package, "Depends").stdout
        self.assertRegex(needs, "libc6.*libpcre2-8-0.*libutf8proc.*libyajl.*libyaml-0-2")
        self.run_program("dpkg-deb", "--extract", package, "root")
        shutil.rmtree(source)
        self.assertIn("root/usr/share/man/man1/mullion.1.gz", self.installed("root"))
        self.do_the_main_job("root/usr/bin/mullion")

    @unittest.skipUnless(
        shutil.which("pre-commit") and (ROOT / ".git").exists(), "needs pre-commit"
    )
    def test_from_a_clone_through_the_hooks(self):
        commit = self.run_program("git", "rev-parse", "HEAD", cwd=ROOT).stdout.strip()
        config = code_block("reference/ci.md", "yaml", "repos:").replace(
            "MULLION_GIT_URL", ROOT.as_uri()
        )
        self.write("project/.pre-commit-config.yaml", config.replace("COMMIT", f"'{commit}'"))
        self.write("project/specs/tiles.yaml", DROPS)
        self.write("project/a.py", (ROOT / "specs/mistakes/swapped_reverse.py").read_text())
        options = {
            "cwd": self.folder / "project",
            "env": {"PRE_COMMIT_HOME": f"{self.folder}/hooks"},
        }
        self.run_program("sh", "-c", "git init -q && git add .", **options)
        done = self.run_program("pre-commit", "run", "--all-files", status=1, **options)
        self.assertRegex(
            done.stdout, r"(?s)does not undo.*dropped-edge.*generated/tiles.h is missing"
        )
        (program,) = self.folder.glob("hooks/*/build/mullion")
        self.write("project/specs/tiles.yaml", CLEAN)
        self.write("project/a.py", "")
        self.run_program(program, "gen", "specs", "-o", "generated", **options)
        self.run_program("pre-commit", "run", "--all-files", **options)
        self.do_the_main_job(program)
