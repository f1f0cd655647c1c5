"""The generated tests on a real GPU, plainly and under each tool of compute-sanitizer."""

import pathlib
import shutil
import sys
import tempfile

from batch import HERE, LAYOUTS, NVCC, STRICT_NVCC, generate, run

WORKLOADS = HERE.parent.parent / "bench" / "workloads"
TOOLS = ["memcheck", "racecheck", "synccheck"]


def check(title, specs, most_bytes, tools):
    with tempfile.TemporaryDirectory() as name:
        folder = pathlib.Path(name)
        names = generate(folder, *specs)
        flags = ["-O2", "-arch=native", "-lineinfo", f"-DTEST_MAX_BYTES={most_bytes}"]
        run(folder, *STRICT_NVCC, *flags, "all.cu", "all.c", "-o", "all")
        output = run(folder, folder / "all")
        if "passed:" not in output:
            sys.exit(output.splitlines()[1])
        passed, skipped = output.count("passed:"), output.count("skipped:")
        print(f"{title}: {len(names)} layouts, {passed} tests passed, {skipped} too large")
        for tool in tools:
            run(folder, "compute-sanitizer", "--tool", tool, "--error-exitcode", 1, folder / "all")
            print(f"{title}: {tool} found nothing")


if __name__ == "__main__":
    for program in (NVCC[0], "compute-sanitizer", "nvidia-smi"):
        if not shutil.which(program):
            sys.exit(f"this needs a GPU and the CUDA toolkit, and there is no `{program}`")
    print(run(".", "nvidia-smi", "-L"), end="")
    check("test layouts", LAYOUTS, 16 << 20, TOOLS)
    check("workloads", [WORKLOADS], 512 << 20, TOOLS[:1])
    check("past 2^31 elements", [HERE / "huge.yaml"], 4 << 30, [])
