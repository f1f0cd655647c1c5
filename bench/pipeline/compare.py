#!/usr/bin/env python3
"""Times fused value steps beside PyTorch eager, and scatter_add beside F.fold.

Outputs are compared first. The two then take turns, round after round, and medians are shown.
"""

import argparse
import importlib.util
import os
import pathlib
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from types import ModuleType

import torch
from allocator import keep_freed_memory

HERE = pathlib.Path(__file__).parent
ROUNDS = 21
PATCHES = [{"k": 16, "s": 16}, {"k": 224, "s": 192}]
COLUMNS = [
    {"C": 64, "H": 112, "k": 3, "s": 1, "p": 1},
    {"C": 3, "H": 512, "k": 7, "s": 2, "p": 3},
    {"C": 3, "H": 1024, "k": 16, "s": 8, "p": 0},
    {"C": 3, "H": 1024, "k": 64, "s": 48, "p": 0},
]

Work = Callable[[], torch.Tensor]


def generate(
    mullion: str, file: pathlib.Path, sizes: dict[str, int], folder: pathlib.Path
) -> ModuleType:
    settings = [f"--set={size}={value}" for size, value in sizes.items()]
    into = pathlib.Path(tempfile.mkdtemp(dir=folder))
    command = [mullion, "gen", str(file), "--python", "-o", str(into), *settings]
    subprocess.run(command, check=True, capture_output=True)
    spec = importlib.util.spec_from_file_location(file.stem, into / f"{file.stem}.py")
    assert spec and spec.loader
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def patches(layout: ModuleType, sizes: dict[str, int]) -> tuple[Work, Work]:
    frame, k, s = layout.example_input(), sizes["k"], sizes["s"]
    mean = torch.tensor([0.485, 0.456, 0.406]).view(3, 1, 1)
    deviation = torch.tensor([0.229, 0.224, 0.225]).view(3, 1, 1)
    out = torch.empty(layout.dst_shape())

    def eager() -> torch.Tensor:
        x = (frame.permute(2, 0, 1).float() / 255 - mean) / deviation
        return x.unfold(1, k, s).unfold(2, k, s).permute(1, 2, 0, 3, 4).reshape(-1, 3, k, k)

    return lambda: layout.gather(frame, out), eager


def folds(layout: ModuleType, sizes: dict[str, int]) -> tuple[Work, Work]:
    """F.fold starts from zeros, so clearing the image is part of scatter_add's time."""
    windows = torch.randint(0, 100, layout.dst_shape()).float()
    image = torch.empty(1, sizes["C"], sizes["H"], sizes["H"])

    def fold() -> torch.Tensor:
        return torch.nn.functional.fold(windows, sizes["H"], sizes["k"], 1, sizes["p"], sizes["s"])

    return lambda: layout.scatter_add(windows, image.zero_()), fold


def milliseconds(work: Work) -> float:
    """On one thread it counts processor time, which other programs disturb less."""
    clock = time.thread_time if torch.get_num_threads() == 1 else time.perf_counter
    start = clock()
    work()
    return (clock() - start) * 1e3


def race(title: str, ours: Work, theirs: Work, thread_counts: list[int]) -> None:
    for threads in thread_counts:
        torch.set_num_threads(threads)  # the kernel shares PyTorch's OpenMP runtime
        if not torch.equal(ours(), theirs()):
            raise SystemExit(f"{title}: the outputs differ")
        rounds = [(milliseconds(ours), milliseconds(theirs)) for _ in range(ROUNDS)]
        mine, peer = (statistics.median(times) for times in zip(*rounds))
        print(f"| {title} | {threads} | {mine:.2f} | {peer:.2f} | {peer / mine:.1f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mullion")
    parser.add_argument("--threads", type=int, nargs="+", default=[1])
    options = parser.parse_args()
    keep_freed_memory()
    print("| Work | Threads | Mullion, ms | PyTorch, ms | Times as fast |\n|---|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        os.environ["MULLION_CACHE"] = folder
        for name, pair, cases in [("frame_patches", patches, PATCHES), ("columns", folds, COLUMNS)]:
            for sizes in cases:
                layout = generate(
                    options.mullion, HERE / f"{name}.yaml", sizes, pathlib.Path(folder)
                )
                title = f"{name} " + " ".join(f"{size}={value}" for size, value in sizes.items())
                race(title, *pair(layout, sizes), options.threads)


if __name__ == "__main__":
    main()
