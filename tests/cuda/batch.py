"""Builds the CUDA of many layouts as one program, since each run of a compiler takes seconds."""

import os
import pathlib
import shlex
import subprocess

HERE = pathlib.Path(__file__).resolve().parent
MULLION = os.environ.get("MULLION", str(HERE.parent.parent / "build" / "mullion"))
CC = shlex.split(os.environ.get("CC", "cc"))
CXX = shlex.split(os.environ.get("CXX", "c++"))
NVCC = shlex.split(os.environ.get("NVCC", "nvcc"))
LAYOUTS = [HERE / "layouts.yaml", HERE.parent / "generated" / "layouts"]

WARNINGS = ["-Wall", "-Wextra", "-Werror"]
STRICT_NVCC = [*NVCC, "-Werror", "all-warnings", "-Xcompiler", ",".join(WARNINGS)]
SHIM = [*CXX, "-std=c++17", *WARNINGS, "-Wno-unknown-pragmas", "-isystem", HERE / "shim"]
SHIM += ["-ffp-contract=off", "-fno-strict-aliasing"]
SANITIZE = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"]

# A test is included in a namespace, so what it includes must have come before.
SYSTEM_HEADERS = "algorithm complex initializer_list memory vector stdio.h stdlib.h"


def run(folder, *command, **environment):
    """Gives what the command printed, and raises if it failed."""
    words = [str(word) for word in command]
    done = subprocess.run(
        words, cwd=folder, env={**os.environ, **environment}, capture_output=True, text=True
    )
    if done.returncode:
        raise AssertionError(f"{shlex.join(words)}\n{done.stdout[-1500:]}{done.stderr[:4000]}")
    return done.stdout + done.stderr


def generate(folder, *arguments):
    """Writes kernels.cu, all.cu (those and their tests) and all.c. Gives the layouts' names."""
    run(folder, MULLION, "gen", *arguments, "--cuda", "--small", "-o", ".")
    names = sorted(path.name.removesuffix("_cuda.h") for path in folder.glob("*_cuda.h"))
    (folder / "kernels.cu").write_text("".join(f'#include "{name}.cu"\n' for name in names))
    (folder / "all.c").write_text("".join(f'#include "{name}.c"\n' for name in names))
    lines = ['#include "kernels.cu"', *(f"#include <{h}>" for h in SYSTEM_HEADERS.split())]
    lines += [f'namespace {name}_test {{\n#include "{name}_test.cu"\n}}' for name in names]
    calls = [f'puts("{name}"); fflush(stdout); failed |= {name}_test::main();' for name in names]
    lines += ["int main() {", "int failed = 0;", *calls, "return failed;", "}\n"]
    (folder / "all.cu").write_text("\n".join(lines))
    return names


def build_on_host(folder, *flags):
    """Builds all.cu through the shim, and gives the program."""
    run(folder, *CC, "-c", "all.c", "-o", "c.o")
    run(folder, *SHIM, *flags, "c.o", "-x", "c++", "all.cu", "-o", "all")
    return folder / "all"
