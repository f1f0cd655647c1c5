"""Runs the program in a scratch folder, as a user would."""

import json
import os
import pathlib
import pty
import re
import resource
import shutil
import subprocess
import tempfile
import unittest

ROOT = pathlib.Path(__file__).resolve().parents[2]
MULLION = os.environ.get("MULLION", str(ROOT / "build/mullion"))
SANITIZED = bool(os.environ.get("SANITIZED"))
HANG_SECONDS = 300
NOBODY = 65534

CLEAN = "input: {shape: [4, 16]}\nsteps:\n  - unfold(1, 4, 4)\n"
DROPS = "input: {shape: [18]}\nsteps:\n  - unfold(0, 4, 4)\n"
RAISES = "input: {shape: [3]}\nsteps:\n  - unfold(0, 4, 4)\n"
NOTED = "input: {shape: [4, 6]}\nsteps:\n  - t()\n"
BAD_VIEW = "input: {shape: [4, 6]}\nsteps:\n  - t()\n  - view(24)\n"
UNUSABLE = "input: {shape: [4]}\nsteps:\n  - unfodl(0, 2, 2)\n"
RANGED = (
    "params:\n  T: {min: 8, max: 64, default: 16}\n"
    "input: {shape: [T]}\nsteps:\n  - unfold(0, 4, 4)\n"
)
CALLER = "python: model.py\ninput: {shape: [18]}\nsteps: |\n  x = outer(x)\n"
MODEL = "def inner(x):\n    return x.unfold(0, 4, 4)\n\n\ndef outer(x):\n    return inner(x)\n"


def limit(kind, amount):
    """For `preexec_fn`."""
    return lambda: resource.setrlimit(kind, (amount, amount))


def code_block(page, language, containing):
    """The first block of a page under docs/ that is in the language and holds the text."""
    blocks = re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.S)
    return next(block for block in blocks if containing in block)


class Case(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = pathlib.Path(scratch.name).resolve()

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def read(self, name):
        return (self.folder / name).read_bytes().decode()

    def snapshot(self):
        files = (path for path in self.folder.rglob("*") if path.is_file())
        return {str(path.relative_to(self.folder)): path.read_bytes() for path in files}

    def environment(self, **changes):
        inherited = (
            "NO_COLOR",
            "CC",
            "CFLAGS",
            "CPPFLAGS",
            "LDFLAGS",
            "MAKEFLAGS",
            "MAKELEVEL",
            "BUILD",
        )
        kept = {name: value for name, value in os.environ.items() if name not in inherited}
        path = os.path.dirname(MULLION) + os.pathsep + os.environ["PATH"]
        return {**kept, "PATH": path, "TERM": "xterm", "LC_ALL": "C", **changes}

    def run_program(self, *words, status=0, env=None, **options):
        """Checks the exit status, unless `status` is None."""
        options = {"cwd": self.folder, "stdout": subprocess.PIPE, **options}
        done = subprocess.run(
            words,
            stderr=subprocess.PIPE,
            env=self.environment(**env or {}),
            timeout=HANG_SECONDS,
            **options,
        )
        done.stdout, done.stderr = (done.stdout or b"").decode(), done.stderr.decode()
        self.assertNotRegex(done.stderr, "Sanitizer|runtime error")
        if status is not None:
            self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done

    def mullion(self, *words, **options):
        return self.run_program(MULLION, *words, **options)

    def unprivileged(self, *words, **options):
        """As a user whom file modes bind, which the superuser is not."""
        if os.geteuid() != 0:
            return self.mullion(*words, **options)
        self.folder.chmod(0o755)
        program = shutil.copy(MULLION, self.folder / ".mullion")
        return self.run_program(program, *words, user=NOBODY, **options)

    def json(self, *words, **options):
        return json.loads(self.mullion(*words, "--format", "json", **options).stdout)

    def rules(self, *words, **options):
        layouts = self.json("check", *words, **options)["layouts"]
        return [finding["rule"] for layout in layouts for finding in layout["findings"]]

    def names(self, *words, **options):
        return [layout["name"] for layout in self.json("check", *words, **options)["layouts"]]

    def refusal(self, *words, **options):
        return self.mullion(*words, status=2, **options).stderr

    def start_on_terminal(self, *words, env=None, **options):
        """Gives the process and the other end of its terminal."""
        terminal, device = pty.openpty()
        self.addCleanup(os.close, terminal)
        process = subprocess.Popen(
            [MULLION, *words],
            cwd=self.folder,
            stdout=device,
            stderr=device,
            env=self.environment(**env or {}),
            **options,
        )
        os.close(device)
        return process, terminal

    def read_terminal(self, terminal, until=None):
        shown = b""
        while until is None or until not in shown:
            try:
                more = os.read(terminal, 4096)
            except OSError:
                break
            if not more:
                break
            shown += more
        return shown.decode()

    def on_terminal(self, *words, **options):
        process, terminal = self.start_on_terminal(*words, **options)
        with process:
            return self.read_terminal(terminal)
