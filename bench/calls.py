#!/usr/bin/env python3
"""Times other ways to call a gather beside the plain one: with run-time sizes, and in batches.

Their outputs are compared first. They then take turns on the same buffers, round after round.
"""

import argparse
import ctypes
import json
import pathlib
import random
import shlex
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable

from table import print_head, print_row

WORKLOADS = pathlib.Path(__file__).parent / "workloads" / "sized"
ROUNDS = 21
BATCH_BYTES = 32 << 20  # at most; the batches are equal
BYTES_PER_TIMING = 8 << 20  # a small workload is repeated until it has written this much

# The repeats are in C, as a call from Python takes as long as a small gather.
CALLER = """
#include "{name}.h"
{sizes}
size_t source_bytes(void) {{ return {name}_src_len({alone}) * sizeof({name}_src_t); }}
size_t result_bytes(void) {{ return {name}_dst_len({alone}) * sizeof({name}_dst_t); }}

int run(const void *src, {name}_dst_t *dst, size_t batches, size_t repeats) {{
    const size_t src_len = {name}_src_len({alone}), length = {name}_window_len({alone});
    const size_t windows = {name}_window_count({alone});
    const size_t batch = (windows + batches - 1) / batches;
    int failed = 0;
    while (repeats--) {{
        for (size_t first = 0; first < windows; first += batch) {{
            const size_t count = windows - first < batch ? windows - first : batch;
            failed |= {name}_gather_range({leading}src, src_len, first, count,
                                          dst + first * length, count * length);
        }}
    }}
    return failed;
}}
"""


def default_sizes(mullion: str, spec: pathlib.Path) -> dict[str, int]:
    command = [mullion, "report", str(spec), "--format=json"]
    report = json.loads(subprocess.run(command, check=False, capture_output=True).stdout)
    sizes: dict[str, int] = report["layouts"][0]["sizes"]
    return sizes


def build(spec: pathlib.Path, options: argparse.Namespace, fixed: bool) -> ctypes.CDLL:
    sizes = default_sizes(options.mullion, spec)
    fields = ", ".join(f".{size} = {value}" for size, value in sizes.items())
    caller = CALLER.format(
        name=spec.stem,
        sizes="" if fixed else f"static const {spec.stem}_sizes sizes = {{{fields}}};",
        alone="" if fixed else "&sizes",
        leading="" if fixed else "&sizes, ",
    )
    settings = [f"--set={size}={value}" for size, value in sizes.items() if fixed]
    with tempfile.TemporaryDirectory() as folder:
        command = [options.mullion, "gen", str(spec), "-o", folder, *settings]
        subprocess.run(command, check=True, capture_output=True)
        pathlib.Path(folder, "caller.c").write_text(caller)
        compiler = shlex.split(f"{options.cc} {options.cflags} -shared -fPIC -o kernel.so")
        subprocess.run([*compiler, "caller.c", f"{spec.stem}.c"], check=True, cwd=folder)
        library = ctypes.CDLL(f"{folder}/kernel.so")
    library.source_bytes.restype = library.result_bytes.restype = ctypes.c_size_t
    library.run.argtypes = [ctypes.c_size_t] * 4
    return library


def aligned(buffer: bytearray) -> int:
    return -(-ctypes.addressof(ctypes.c_char.from_buffer(buffer)) // 64) * 64


def seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def measure(spec: pathlib.Path, options: argparse.Namespace) -> list[float]:
    """The times with run-time sizes and in batches, over that of one gather at fixed sizes."""
    fixed, sized = build(spec, options, fixed=True), build(spec, options, fixed=False)
    size = fixed.result_bytes()
    source = bytearray(random.Random(0).randbytes(fixed.source_bytes() + 64))
    result = bytearray(size + 64)
    src, dst, repeats = aligned(source), aligned(result), max(1, BYTES_PER_TIMING // size)
    ways: list[Callable[[], object]] = [
        lambda: fixed.run(src, dst, 1, repeats),
        lambda: sized.run(src, dst, 1, repeats),
        lambda: fixed.run(src, dst, -(-size // BATCH_BYTES), repeats),
    ]
    outputs = set()
    for way in ways:
        ctypes.memset(dst, 0, size)
        outputs.add((way(), hash(bytes(result))))
    if len(outputs) > 1 or outputs.pop()[0]:
        raise SystemExit(f"{spec.stem}: a call failed, or the outputs differ")
    rounds = [[seconds(way) for way in ways] for _ in range(ROUNDS)]
    return [statistics.median(times[i] / times[0] for times in rounds) for i in (1, 2)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mullion")
    parser.add_argument("--cc", default="cc")
    parser.add_argument("--cflags", default="-O2 -march=native")
    parser.add_argument("--only", default="*", help="a pattern for the workloads' names")
    options = parser.parse_args()
    print_head(["workload", "sized", "batched"])
    rows = []
    for spec in sorted(WORKLOADS.glob(f"{options.only}.yaml")):
        rows.append(measure(spec, options))
        print_row([spec.stem, *(f"{ratio:.2f}" for ratio in rows[-1])])
    means = map(statistics.geometric_mean, zip(*rows))
    print_row(["geometric mean", *(f"{mean:.2f}" for mean in means)])


if __name__ == "__main__":
    main()
