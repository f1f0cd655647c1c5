#!/usr/bin/env python3
"""Times generated gathers beside PyTorch eager, torch.compile, NumPy and memcpy, on one thread.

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

import numpy as np
import numpy_steps
import torch
import yaml  # type: ignore[import-untyped, unused-ignore]
from allocator import keep_freed_memory
from table import print_head, print_row

WORKLOADS = pathlib.Path(__file__).parent.parent / "workloads"
PEERS = ["eager", "compile", "numpy"]
ROUNDS = 7
BYTES_PER_TIMING = 8 << 20  # a small workload is repeated until it has written this much
BITS = {1: torch.uint8, 2: torch.int16, 4: torch.int32, 8: torch.int64}

Contender = Callable[[], Any]


def function_of(steps: list[str], functional: Any) -> Callable[[Any], Any]:
    lines = [step if re.match(r"F\.|torch\.|x\b", step) else f"x.{step}" for step in steps]
    scope: dict[str, Any] = {"F": functional, "torch": torch}
    exec("def chain(x):\n" + "".join(f"    x = {line}\n" for line in lines) + "    return x", scope)
    chain: Callable[[Any], Any] = scope["chain"]
    return chain


def without_last_copy(steps: list[str]) -> list[str]:
    """The steps up to the view that the last ones only copy, in row-major order."""
    while re.match(r"(reshape|view|contiguous)\(", steps[-1]):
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


def numpy_contender(steps: list[str], x: torch.Tensor, out: torch.Tensor) -> Contender:
    views = function_of(without_last_copy(steps), numpy_steps.Functional)
    source = numpy_steps.Array(x.view(BITS[x.itemsize]).numpy())
    shaped = out.view(BITS[x.itemsize]).numpy().reshape(views(source).data.shape)

    def run() -> torch.Tensor:
        np.copyto(shaped, views(source).data)
        return out

    return run


def median_times(contenders: list[tuple[str, Contender]], repeats: int) -> dict[str, float]:
    times: list[list[float]] = [[] for _ in contenders]
    for _ in range(ROUNDS):
        for seen, (_, run) in zip(times, contenders):
            start = time.perf_counter()
            for _ in range(repeats):
                run()
            seen.append((time.perf_counter() - start) / repeats)
    medians = zip(map(statistics.median, times), (name for name, _ in contenders))
    return {name: seconds for seconds, name in sorted(medians, reverse=True)}


def measure(spec: pathlib.Path, options: argparse.Namespace) -> dict[str, float]:
    layout = yaml.safe_load(spec.read_text())
    steps = layout["steps"]
    x = torch.randint(100, layout["input"]["shape"]).to(getattr(torch, layout["input"]["dtype"]))
    expected = function_of(steps, torch.nn.functional)(x).contiguous().flatten()
    out = torch.empty_like(expected)
    contenders = [
        ("mullion", mullion_contender(spec, options, x, out)),
        *(("eager", run) for run in eager_contenders(steps, x, out)),
        ("compile", compiled_contender(steps, x)),
        ("numpy", numpy_contender(steps, x, out)),
    ]
    for name, run in contenders:
        out.zero_()
        if not torch.equal(run().flatten(), expected):
            raise SystemExit(f"{spec.stem}: the output of {name} is wrong")
    to, source, size = out.data_ptr(), expected.data_ptr(), out.nbytes
    contenders.append(("memcpy", lambda: ctypes.memmove(to, source, size)))
    return median_times(contenders, max(1, BYTES_PER_TIMING // size))


def print_table(name: str, options: argparse.Namespace) -> None:
    print(
        f"\n{name}: time over memcpy's time; PyTorch {torch.__version__}, NumPy {np.__version__}\n"
    )
    print_head(["workload", "memcpy ms", "mullion", *PEERS, "speed-up"])
    rows = []
    for spec in sorted((WORKLOADS / name).glob(f"{options.only}.yaml")):
        times = measure(spec, options)
        ratios = [times[contender] / times["memcpy"] for contender in ["mullion", *PEERS]]
        rows.append([*ratios, min(ratios[1:]) / ratios[0]])
        print_row([spec.stem, f"{times['memcpy'] * 1e3:.3g}", *(f"{r:.2f}" for r in rows[-1])])
    means = map(statistics.geometric_mean, zip(*rows))
    print_row(["geometric mean", "", *(f"{mean:.2f}" for mean in means)])
    print("\nThe speed-up is over the best peer for each workload.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mullion")
    parser.add_argument("sets", nargs="+", choices=["main", "second", "cached"])
    parser.add_argument("--cc", default="cc")
    parser.add_argument("--cflags", default="-O2 -march=native")
    parser.add_argument("--only", default="*", help="a pattern for the workloads' names")
    options = parser.parse_args()
    keep_freed_memory()
    torch.set_num_threads(1)
    for name in options.sets:
        print_table(name, options)


if __name__ == "__main__":
    main()
