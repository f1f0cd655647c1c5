#!/usr/bin/env python3
"""Times the generated module on a GPU beside PyTorch eager, torch.compile and F.fold.

Outputs are compared first. Each contender is then replayed from a CUDA graph after the cache has
been flushed, in turns. `--device cpu` makes the comparisons without a GPU, to check this file.
"""

import argparse
import functools
import importlib
import pathlib
import re
import statistics
import subprocess
import sys
import tempfile
import timeit
from collections.abc import Callable
from typing import Any

import torch
import yaml  # type: ignore[import-untyped, unused-ignore]
from table import print_head, print_row
from torch.nn import functional

BENCH = pathlib.Path(__file__).parent.parent
ROUNDS = 31
FOLDS = [(64, 112, 3, 1, 1), (3, 512, 7, 2, 3), (3, 1024, 16, 8, 0), (3, 1024, 64, 48, 0)]

Contender = Callable[[], Any]


def window(x: Any, dim: int, size: int, step: int, dilation: int = 1, edge: str = "drop") -> Any:
    span = (size - 1) * dilation + 1
    tail = (x.size(dim) - span) % step
    if edge == "pad" and tail:
        x = functional.pad(x, (0, 0) * (x.dim() - dim - 1) + (0, step - tail))
    windows = x.unfold(dim, span, step)
    if edge == "shift" and tail:
        last = x.narrow(dim, x.size(dim) - span, span).unfold(dim, span, 1)
        windows = torch.cat([windows, last], dim)
    return windows[..., ::dilation]


def chain_of(steps: list[str]) -> Callable[[Any], Any]:
    lines = [re.sub(r"^window\(", "window(x, ", step) for step in steps]
    lines = [
        line if re.match(r"F\.|torch\.|window|\(*x\b", line) else f"x.{line}" for line in lines
    ]
    scope: dict[str, Any] = {"F": functional, "torch": torch, "window": window}
    body = "".join(f"    x = {line}\n" for line in lines)
    exec(f"def chain(x):\n{body}    return x.contiguous()", scope)
    chain: Callable[[Any], Any] = scope["chain"]
    return chain


def timer_on_gpu(run: Contender) -> Callable[[], float]:
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        run()
    cache_bytes = torch.cuda.get_device_properties(0).L2_cache_size
    flushed = torch.empty(4 * cache_bytes, dtype=torch.uint8, device="cuda")

    def milliseconds() -> float:
        start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        flushed.fill_(1)
        start.record()
        graph.replay()
        end.record()
        end.synchronize()
        return float(start.elapsed_time(end))

    return milliseconds


def median_times(contenders: list[Contender], device: str) -> list[float]:
    if device == "cpu":
        return [1e3 * timeit.timeit(run, number=1) for run in contenders]
    timers = [timer_on_gpu(run) for run in contenders]
    rounds = [[timer() for timer in timers] for _ in range(ROUNDS)]
    return [statistics.median(times) for times in zip(*rounds)]


def module_of(spec: pathlib.Path, options: argparse.Namespace) -> Any:
    command = [options.mullion, "gen", spec, "--python", "--cuda", "--small", "-o", sys.path[0]]
    subprocess.run(command, check=True, capture_output=True)
    importlib.invalidate_caches()
    return importlib.import_module(spec.stem)


def time_gather(spec: pathlib.Path, options: argparse.Namespace) -> list[float]:
    module, chain = module_of(spec, options), chain_of(yaml.safe_load(spec.read_text())["steps"])
    x = module.example_input().to(options.device)
    torch.compiler.reset()
    compiled = torch.compile(chain, disable=options.device == "cpu")
    contenders = [functools.partial(run, x) for run in (module.gather, chain, compiled)]
    if not all(torch.equal(run(), chain(x)) for run in contenders):
        sys.exit(f"{spec.stem}: the outputs differ")
    return median_times([*contenders], options.device)


def time_fold(module: Any, numbers: tuple[int, ...], device: str) -> list[float]:
    sizes = dict(zip(["C", "H", "k", "s", "p"], numbers))
    channels, side, size, step, padding = numbers
    windows = torch.randint(8, module.dst_shape(sizes), device=device).float()
    contenders: list[Contender] = [
        lambda: module.scatter_add(windows, windows.new_zeros(1, channels, side, side), sizes),
        lambda: functional.fold(windows, side, size, padding=padding, stride=step),
    ]
    if not torch.equal(contenders[0](), contenders[1]()):
        sys.exit(f"scatter_add at {sizes}: the outputs differ")
    return median_times(contenders, device)


def print_tables(options: argparse.Namespace) -> None:
    print_head(["workload", "ms", "eager", "compile"])
    rows = []
    for name in options.sets:
        for spec in sorted((BENCH / "workloads" / name).glob(f"{options.only}.yaml")):
            ours, *theirs = time_gather(spec, options)
            rows.append([time / ours for time in theirs])
            print_row([spec.stem, f"{ours:.3g}", *(f"{ratio:.2f}" for ratio in rows[-1])])
    means = map(statistics.geometric_mean, zip(*rows))
    print_row(["geometric mean", "", *(f"{mean:.2f}" for mean in means)])
    print()
    print_head(["C, H, size, step, pad", "ms", "F.fold"])
    columns = module_of(BENCH / "pipeline" / "columns.yaml", options)
    for numbers in FOLDS:
        ours, fold = time_fold(columns, numbers, options.device)
        print_row([str(numbers)[1:-1], f"{ours:.3g}", f"{fold / ours:.2f}"])
    device = torch.cuda.get_device_name() if options.device == "cuda" else "the CPU"
    print(f"\nPyTorch {torch.__version__}'s time over Mullion's, on {device}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mullion")
    parser.add_argument("sets", nargs="+")
    parser.add_argument("--only", default="*", help="a pattern for the workloads' names")
    parser.add_argument("--device", choices=["cuda", "cpu"], default="cuda")
    options = parser.parse_args()
    if options.device == "cuda" and not torch.cuda.is_available():
        sys.exit("this PyTorch sees no GPU; set TORCH_PYTHON to one that does")
    with tempfile.TemporaryDirectory() as folder:
        sys.path.insert(0, folder)
        print_tables(options)


if __name__ == "__main__":
    main()
