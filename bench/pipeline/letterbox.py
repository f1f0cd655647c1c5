#!/usr/bin/env python3
"""Times specs/detector_letterbox.yaml beside OpenCV and PyTorch eager, on one thread.

Outputs are compared first. The three then take turns, and
the best processor time of each is shown. OpenCV's column is empty if `cv2` cannot be imported.
"""

import argparse
import importlib
import importlib.util
import os
import pathlib
import tempfile
from types import ModuleType

import torch
import torch.nn.functional as F
from allocator import keep_freed_memory
from compare import Work, generate, milliseconds

SPEC = pathlib.Path(__file__).parents[2] / "specs" / "detector_letterbox.yaml"
ROUNDS = 21
SIDE, GREY, SCALE, ZERO_POINT = 640, 114, 0.003921569, -128
FRAMES = [(1080, 1920), (720, 1280), (1200, 1600), (1920, 1080)]


def margins(frame: torch.Tensor) -> tuple[int, int, int, int]:
    """Left, right, top and bottom."""
    longest = max(frame.shape[:2])
    down, across = (SIDE - (size * SIDE + longest // 2) // longest for size in frame.shape[:2])
    return across // 2, across - across // 2, down // 2, down - down // 2


def eager(frame: torch.Tensor, mode: str) -> Work:
    left, right, top, bottom = margins(frame)
    size = (SIDE - top - bottom, SIDE - left - right)

    def work() -> torch.Tensor:
        x = F.interpolate(frame.permute(2, 0, 1)[[2, 1, 0]][None].float(), size, mode=mode)
        x = F.pad(x, (left, right, top, bottom), value=GREY) / 255
        return ((x / SCALE).round() + ZERO_POINT).clamp(-128, 127).to(torch.int8)

    return work


def opencv(cv2: ModuleType, frame: torch.Tensor, mode: str) -> list[Work]:
    """Each way to convert is timed. All write into buffers that are made beforehand."""
    left, right, top, bottom = margins(frame)
    source = frame.numpy()
    small = torch.empty(SIDE - top - bottom, SIDE - left - right, 3, dtype=torch.uint8).numpy()
    boxed = torch.empty(SIDE, SIDE, 3, dtype=torch.uint8).numpy()
    planes = torch.empty(3, SIDE, SIDE, dtype=torch.uint8).numpy()
    result = torch.empty(1, 3, SIDE, SIDE, dtype=torch.int8)
    rows, out = planes.reshape(-1, SIDE), result.numpy().reshape(-1, SIDE)
    table = ((torch.arange(256) / 255 / SCALE).round() + ZERO_POINT).to(torch.int8).numpy()
    method = cv2.INTER_LINEAR if mode == "bilinear" else cv2.INTER_NEAREST

    def to_planes() -> None:
        cv2.resize(source, small.shape[1::-1], small, interpolation=method)
        cv2.copyMakeBorder(small, top, bottom, left, right, cv2.BORDER_CONSTANT, boxed, [GREY] * 3)
        cv2.split(boxed, list(planes[::-1]))

    def by_table() -> torch.Tensor:
        to_planes()
        cv2.LUT(rows, table, out)
        return result

    def by_scaling() -> torch.Tensor:
        to_planes()
        cv2.addWeighted(rows, 1 / 255 / SCALE, rows, 0, ZERO_POINT, out, cv2.CV_8S)
        return result

    return [by_table, by_scaling]


def sizes_of(height: int, width: int) -> dict[str, int]:
    return {"H": height, "W": width, "pitch": (3 * width + 255) // 256 * 256}


def race(layout: ModuleType, cv2: ModuleType | None, size: tuple[int, int], mode: str) -> None:
    height, width = size
    frame = layout.example_input(sizes_of(height, width) if layout.SIZES else None)
    out = torch.empty(1, 3, SIDE, SIDE, dtype=torch.int8)
    works = [lambda: layout.gather(frame, out), eager(frame, mode)]
    works += opencv(cv2, frame, mode) if cv2 else []
    for work in works[1:]:
        if (work().int() - works[0]().int()).abs().max() > 1:
            raise SystemExit(f"{width} x {height}, {mode}: the outputs differ")

    # Each runs twice in a row, since the one before leaves other things in the cache.
    rounds = [[min(map(milliseconds, [work] * 2)) for work in works] for _ in range(ROUNDS)]
    ours, torch_ms, *others = (min(times) for times in zip(*rounds))
    peer = f"{min(others):.2f} | {min(others) / ours:.1f}" if others else " | "
    print(
        f"| {width} x {height} | {mode} | {'at run time' if layout.SIZES else 'fixed'} "
        f"| {ours:.2f} | {peer} "
        f"| {torch_ms:.2f} | {torch_ms / ours:.1f} |",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mullion")
    options = parser.parse_args()
    keep_freed_memory()
    torch.set_num_threads(1)
    cv2 = importlib.import_module("cv2") if importlib.util.find_spec("cv2") else None
    if cv2:
        cv2.setNumThreads(1)
    print("| Frame | Mode | Sizes | Mullion, ms | OpenCV, ms | Ratio | PyTorch, ms | Ratio |")
    print("|---|---|---|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as name:
        folder = pathlib.Path(name)
        os.environ["MULLION_CACHE"] = name
        for mode, fixed, frames in [
            ("bilinear", sizes_of(*FRAMES[0]), FRAMES[:1]),
            ("bilinear", {}, FRAMES),
            ("nearest", {}, FRAMES[:1]),
        ]:
            spec = folder / SPEC.name
            spec.write_text(SPEC.read_text().replace("'bilinear'", f"'{mode}'"))
            layout = generate(options.mullion, spec, fixed, folder)
            for size in frames:
                race(layout, cv2, size, mode)


if __name__ == "__main__":
    main()
