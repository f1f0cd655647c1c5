#!/usr/bin/env python3
"""Times generated gathers beside PyTorch, NumPy, oneDNN and OpenCV, on one thread.

Every contender's output is first held against PyTorch's. They then take turns, round after round.
"""

import argparse
import ctypes
import pathlib
import re
import shlex
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from typing import Any

import libraries
import numpy as np
import numpy_steps
import torch
import yaml  # type: ignore[import-untyped, unused-ignore]
from allocator import keep_freed_memory
from table import print_head, print_row

WORKLOADS = pathlib.Path(__file__).parent.parent / "workloads"
PEERS = ["PyTorch", "torch.compile", "NumPy", "oneDNN", "OpenCV"]
ROUNDS = 5
SECONDS_EACH = 0.25  # a slow peer has fewer rounds
BYTES_PER_TIMING = 8 << 20  # a small workload is repeated until it has written this much
BITS = {1: torch.uint8, 2: torch.int16, 4: torch.float32, 8: torch.float64}  # which OpenCV has

Contender = Callable[[], Any]


def function_of(steps: list[str], functional: Any) -> Callable[[Any], Any]:
    lines = [step if re.match(r"F\.|torch\.|x\b|\(", step) else f"x.{step}" for step in steps]
    scope: dict[str, Any] = {"F": functional, "torch": torch}
    exec("def chain(x):\n" + "".join(f"    x = {line}\n" for line in lines) + "    return x", scope)
    chain: Callable[[Any], Any] = scope["chain"]
    return chain


def without_last_copy(steps: list[str]) -> list[str]:
    """The steps up to the view that the last ones only copy or narrow, in row-major order."""
    while re.match(r"(reshape|view|contiguous|half)\(", steps[-1]):
        steps = steps[:-1]
    return steps


def mullion_contender(
    spec: pathlib.Path, options: argparse.Namespace, x: torch.Tensor, out: torch.Tensor
) -> Contender:
    with tempfile.TemporaryDirectory() as folder:
        stem = f"{folder}/{spec.stem}"
        subprocess.run(
            [options.mullion, "gen", spec, "-o", folder], check=True, capture_output=True
        )
        compiler = shlex.split(f"{options.cc} {options.cflags} -shared -fPIC")
        subprocess.run([*compiler, f"{stem}.c", "-o", f"{stem}.so"], check=True)
        gather = getattr(ctypes.CDLL(f"{stem}.so"), f"{spec.stem}_gather")
    arguments = [ctypes.c_size_t(n) for t in (x, out) for n in (t.data_ptr(), t.numel())]
    return lambda: gather(*arguments) or out


def eager_contenders(steps: list[str], x: torch.Tensor, out: torch.Tensor) -> list[Contender]:
    """As written, and with the last copy going into a buffer. The faster one counts."""
    whole = function_of(steps, torch.nn.functional)
    views = function_of(without_last_copy(steps), torch.nn.functional)
    shaped = out.view(views(x).shape)
    return [lambda: whole(x).contiguous(), lambda: shaped.copy_(views(x))]


def compiled_contender(steps: list[str], x: torch.Tensor) -> Contender:
    torch.compiler.reset()
    compiled = torch.compile(function_of([*steps, "contiguous()"], torch.nn.functional))
    return lambda: compiled(x)


def as_array(tensor: torch.Tensor) -> Any:
    return (tensor.view(torch.int16) if tensor.dtype == torch.bfloat16 else tensor).numpy()


def filling(call: libraries.Call, out: torch.Tensor) -> Contender:
    def run() -> torch.Tensor:
        call()
        return out

    return run


def numpy_contender(steps: list[str], x: torch.Tensor, out: torch.Tensor) -> Contender:
    views = function_of(without_last_copy(steps), numpy_steps.Functional)
    source = numpy_steps.Array(as_array(x))
    shaped = as_array(out).reshape(views(source).data.shape)
    return filling(lambda: np.copyto(shaped, views(source).data), out)


def library_contenders(
    steps: list[str], x: torch.Tensor, out: torch.Tensor
) -> list[tuple[str, Contender]]:
    """Calls that may do the work. Most of OpenCV's do something else."""
    last = function_of(without_last_copy(steps), torch.nn.functional)(x)
    view = last if last.untyped_storage().data_ptr() == x.data_ptr() else None
    arrays = (tensor.view(BITS[tensor.itemsize]).numpy() for tensor in (x, out))
    calls = [("OpenCV", call) for call in libraries.opencv_calls(view, *arrays)]
    if view is not None:
        calls += [("oneDNN", call) for call in libraries.onednn_calls(view, out)]
    return [(name, filling(call, out)) for name, call in calls]


def median_times(contenders: list[tuple[str, Contender]], repeats: int) -> dict[str, float]:
    times: list[list[float]] = [[] for _ in contenders]
    for _ in range(ROUNDS):
        for seen, (_, run) in zip(times, contenders):
            if sum(seen) * repeats > SECONDS_EACH:
                continue
            start = time.process_time()
            for _ in range(repeats):
                run()
            seen.append((time.process_time() - start) / repeats)
    medians = zip(map(statistics.median, times), (name for name, _ in contenders))
    return {name: seconds for seconds, name in sorted(medians, reverse=True)}


def measure(spec: pathlib.Path, options: argparse.Namespace) -> dict[str, float]:
    """The time of each peer that can do the layout, over Mullion's."""
    layout = yaml.safe_load(spec.read_text())
    steps = layout["steps"]
    x = torch.randint(100, layout["input"]["shape"]).to(getattr(torch, layout["input"]["dtype"]))
    expected = function_of(steps, torch.nn.functional)(x).contiguous().flatten()
    out = torch.empty_like(expected)

    def is_right(name: str, run: Contender) -> bool:
        out.zero_()
        result = run().flatten()
        if name == "torch.compile" and x.dtype != out.dtype:  # it rounds otherwise
            return bool(torch.allclose(result, expected, rtol=2e-3, atol=1e-3))
        return bool(torch.equal(result, expected))

    contenders = [
        ("Mullion", mullion_contender(spec, options, x, out)),
        *(("PyTorch", run) for run in eager_contenders(steps, x, out)),
        ("torch.compile", compiled_contender(steps, x)),
        ("NumPy", numpy_contender(steps, x, out)),
    ]
    for name, run in contenders:
        if not is_right(name, run):
            raise SystemExit(f"{spec.stem}: the output of {name} is wrong")
    contenders += [pair for pair in library_contenders(steps, x, out) if is_right(*pair)]
    times = median_times(contenders, max(1, BYTES_PER_TIMING // out.nbytes))
    return {peer: times[peer] / times["Mullion"] for peer in PEERS if peer in times}


def prepare() -> str:
    """Sets the process up for timing, and gives the peers' versions."""
    keep_freed_memory()
    torch.set_num_threads(1)
    return f"PyTorch {torch.__version__}, NumPy {np.__version__}, {libraries.versions()}"


def print_table(name: str, options: argparse.Namespace) -> None:
    print(f"\n{name}: time over Mullion's time\n")
    print_head(["workload", *PEERS, "best"])
    bests = []
    for spec in sorted((WORKLOADS / name).glob(f"{options.only}.yaml")):
        ratios = measure(spec, options)
        bests.append(min(ratios.values()))
        cells = [f"{ratios[peer]:.2f}" if peer in ratios else "" for peer in PEERS]
        print_row([spec.stem, *cells, f"{bests[-1]:.2f}"])
    if bests:
        print_row(["geometric mean", *[""] * len(PEERS), f"{statistics.geometric_mean(bests):.2f}"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mullion")
    parser.add_argument("sets", nargs="+", choices=["main", "hard", "second", "cached"])
    parser.add_argument("--cc", default="cc")
    parser.add_argument("--cflags", default="-O2 -march=native")
    parser.add_argument("--only", default="*", help="a pattern for the workloads' names")
    options = parser.parse_args()
    print(prepare())
    for name in options.sets:
        print_table(name, options)


if __name__ == "__main__":
    main()
