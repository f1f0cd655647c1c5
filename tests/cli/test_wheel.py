"""The wheel, installed by pip with no index, away from the source tree."""

import os
import pathlib
import sys
import unittest

from harness import DROPS, MULLION, SANITIZED, Case


@unittest.skipIf(SANITIZED, "the wheel holds the program as it is built")
class Wheel(Case):
    def test_it_installs_and_needs_only_the_c_library(self):
        build = pathlib.Path(MULLION).parent
        (wheel,) = build.glob("mullion-*.whl")
        if self.run_program(sys.executable, "-m", "pip", "-V", status=None).returncode != 0:
            self.skipTest("needs pip")
        self.write("a.yaml", DROPS.encode("utf-16"))
        for option, folder in (("--target", "flat"), ("--prefix", "nested")):
            pip = (sys.executable, "-m", "pip", "install", "--no-index", "--ignore-installed")
            self.run_program(*pip, option, folder, wheel)
            (program,) = (self.folder / folder).rglob("bin/mullion")
            (package,) = (self.folder / folder).rglob("mullion/__main__.py")
            env = {"PYTHONPATH": str(package.parents[1])}
            for command in ([program], [sys.executable, "-m", "mullion"]):
                done = self.run_program(*command, "check", "a.yaml", status=1, env=env)
                self.assertIn("dropped-edge", done.stdout)
        if "manylinux" in wheel.name or os.path.exists("/etc/debian_version"):
            self.assertNotRegex(self.run_program("ldd", program).stdout, "yaml|pcre|yajl|utf8")
            self.assertIn("manylinux_2_", wheel.name)
