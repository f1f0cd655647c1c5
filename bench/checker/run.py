"""Measures what checking and scanning cost, at ten times the size too, and over wide ranges."""

from __future__ import annotations

import argparse
import json
import os
import random
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple

TRY_ONE_IN_PYTORCH = """
import torch
x = torch.empty(1, 3, 4096, 4096, device="meta")
x.unfold(2, 512, 384).unfold(3, 512, 384).permute(0, 2, 3, 1, 4, 5).reshape(-1, 3, 512, 512)
"""


class Cost(NamedTuple):
    seconds: float
    mebibytes: float


def run_once(command: list[str]) -> Cost:
    start = time.perf_counter()
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode not in (0, 1):
        raise SystemExit(f"{command[0]} failed with status {child.returncode}")
    return Cost(time.perf_counter() - start, usage.ru_maxrss / 1024)


def measure(commands: dict[str, list[str]], rounds: int) -> dict[str, Cost]:
    """Medians, with the commands taking turns so that a slow spell hits them all."""
    runs = [{name: run_once(command) for name, command in commands.items()} for _ in range(rounds)]
    return {
        name: Cost(
            statistics.median(run[name].seconds for run in runs),
            max(run[name].mebibytes for run in runs),
        )
        for name in commands
    }


def random_layout(rng: random.Random, number: int, free: bool) -> str:
    size = rng.choice([3, 7, 16, 64])
    step = rng.choice([1, size // 2, size, size + 1])
    steps = [f"F.pad(x, ({size // 2},) * 4, mode='reflect')"] if rng.random() < 0.4 else []
    steps += [f"unfold(2, {size}, {step})", f"unfold(3, {size}, {step})"]
    steps += ["permute(0, 2, 3, 1, 4, 5)", f"reshape(-1, 3, {size}, {size})"]
    sizes = {"N": rng.randint(2, 64), "H": rng.randint(128, 20000), "W": rng.randint(128, 20000)}
    params = {name: {"min": 1, "max": high} if free else high for name, high in sizes.items()}
    return (
        f"---\nname: layout_{number}\nparams: {json.dumps(params)}\n"
        "input: {shape: [N, 3, H, W]}\nsteps:\n" + "".join(f"  - {step}\n" for step in steps)
    )


def write_fixed(path: Path, count: int) -> str:
    rng = random.Random(count)
    with path.open("w") as file:
        for number in range(count):
            file.write(random_layout(rng, number, free=False))
    return str(path)


def time_ranges(mullion: str, cases: list[dict[str, Any]], folder: Path) -> list[float]:
    commands = {}
    for number, case in enumerate(cases):
        path = folder / f"range_{number}" / "spec.yaml"
        for name, text in {path.name: case["spec"], **case.get("files", {})}.items():
            (path.parent / name).parent.mkdir(parents=True, exist_ok=True)
            (path.parent / name).write_text(text)
        commands[path.parent.name] = [mullion, "check", "--format", "json", str(path)]
    return sorted(cost.seconds for cost in measure(commands, 3).values())


def write_python_project(folder: Path, scale: int) -> str:
    """Layouts that each call a function of one long file, and get a finding with a fix."""
    folder.mkdir()
    function = "def cut_{}(x):\n    return x.unfold(1, 4, 4).permute(0, 2, 1).contiguous()\n\n\n"
    (folder / "model.py").write_text("".join(map(function.format, range(1200 * scale))))
    layout = "---\npython: model.py\ninput: {{shape: [2, 18]}}\nsteps: [cut_{}(x)]\n"
    (folder / "specs.yaml").write_text("".join(map(layout.format, range(100 * scale))))
    return str(folder)


def write_waived_project(folder: Path, scale: int) -> str:
    (folder / "specs").mkdir(parents=True)
    waivers = "waive:\n"
    for number in range(500 * scale):
        (folder / f"specs/layout_{number}.yaml").write_text(
            "input: {shape: [18]}\nsteps: ['unfold(0, 4, 4)']\n"
        )
        waivers += f"- {{files: 'specs/.*_{number}\\.yaml$', rules: dropped-edge}}\n"
    (folder / "mullion.yaml").write_text(waivers)
    return str(folder)


def write_scanned_project(folder: Path, files: int) -> str:
    """Files of 500 lines, of which one in twenty has the window code of the scan's own tests."""
    folder.mkdir()
    windows = (Path(__file__).parents[2] / "tests/cli/scanned/windows.py").read_text()
    layer = (
        "class Layer{}(nn.Module):\n    def forward(self, x, mask=None):\n"
        "        y = self.project(x.transpose(1, 2), scale=0.5) * self.gain[0]\n"
        "        return x + self.drop(y if mask is None else y.masked_fill(mask, 0.0))\n\n"
    )
    for number in range(files):
        start = windows if number % 20 == 0 else ""
        rest = "".join(map(layer.format, range((500 - start.count("\n")) // 5)))
        (folder / f"module_{number}.py").write_text(start + rest)
    return str(folder)


def write_model(folder: Path, times: int) -> str:
    """A classifier of Swin-T's size with a free batch, height and width, or `times` as deep."""
    path = folder / f"model_{times}.yaml"
    path.write_text(
        f"python: {Path(__file__).resolve().with_name('shifted_windows.py')}\n"
        "params: {N: {min: 1, max: 64}, H: {min: 32, max: 2048}, W: {min: 32, max: 2048}}\n"
        f"input: {{shape: [N, 3, H, W]}}\nsteps: |\n  x = Classifier({times}).eval()(x)\n"
    )
    return str(path)


def growth_commands(mullion: str, folder: Path) -> dict[str, list[str]]:
    commands = {}
    for scale in (1, 10):
        label = f"{100 * scale:,} layouts on {1200 * scale:,} functions"
        commands[label] = [mullion, "check", write_python_project(folder / f"py_{scale}", scale)]
    for scale in (1, 10):
        label = f"{500 * scale:,} files, as many waivers"
        commands[label] = [mullion, "check", write_waived_project(folder / f"w_{scale}", scale)]
    for times in (1, 10):
        commands[f"a model of {12 * times} blocks"] = [mullion, "check", write_model(folder, times)]
    for files in (100, 1000):
        label = f"scan of {500 * files:,} lines"
        commands[label] = [mullion, "scan", write_scanned_project(folder / f"s_{files}", files)]
    return commands


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mullion")
    parser.add_argument("--torch-python", help="a Python that has PyTorch, to time beside")
    parser.add_argument("--ranges", type=Path, help="JSON lines with a `spec` and any `files` each")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        commands = {}
        for count in (5000, 50000):
            path = write_fixed(folder / f"fixed_{count}.yaml", count)
            commands[f"{count:,} fixed layouts, text"] = [options.mullion, "check", path]
            commands[f"{count:,} fixed layouts, JSON"] = [options.mullion, "check", path]
            commands[f"{count:,} fixed layouts, JSON"] += ["--format", "json"]
        commands |= growth_commands(options.mullion, folder)
        if options.torch_python:
            commands["import PyTorch, try one"] = [options.torch_python, "-c", TRY_ONE_IN_PYTORCH]
        for label, cost in measure(commands, 3).items():
            print(f"{label:36} {cost.seconds:7.2f} s {cost.mebibytes:7.1f} MiB")
        rng = random.Random(0)
        cases = [{"spec": random_layout(rng, number, free=True)} for number in range(50)]
        if options.ranges:
            cases = [json.loads(line) for line in options.ranges.read_text().splitlines()]
        times = time_ranges(options.mullion, cases, folder)
        print(
            f"{len(times)} layouts with free sizes, a process each, JSON: "
            f"median {1000 * statistics.median(times):.1f} ms, slowest {1000 * times[-1]:.1f} ms"
        )


if __name__ == "__main__":
    main()
