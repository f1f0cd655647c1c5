"""Replays the transcripts in golden/: `$ command`, its output, then `[status]` unless that is 0."""

import os
import re
import shutil
import subprocess

from harness import HANG_SECONDS, ROOT, Case

GOLDEN = ROOT / "tests/cli/golden"


class Golden(Case):
    def replay(self, command):
        done = subprocess.run(
            ["sh", "-c", command],
            cwd=self.folder,
            env=self.environment(),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=HANG_SECONDS,
        )
        status = f"[{done.returncode}]\n" if done.returncode else ""
        return f"$ {command}\n{done.stdout.decode()}{status}"

    def test_transcripts(self):
        for path in sorted(GOLDEN.glob("*.txt")):
            with self.subTest(path.name):
                shutil.copytree(GOLDEN, self.folder, dirs_exist_ok=True)
                commands = re.findall(r"(?m)^\$ (.*)", path.read_text(encoding="utf-8"))
                transcript = "\n".join(map(self.replay, commands))
                if os.environ.get("UPDATE"):
                    path.write_text(transcript, encoding="utf-8")
                self.assertEqual(path.read_text(encoding="utf-8"), transcript)
