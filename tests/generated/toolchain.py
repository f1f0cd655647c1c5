"""Generates code in a temporary folder, builds it, and calls it through ctypes."""

import array
import ctypes
import functools
import importlib.util
import os
import pathlib
import shlex
import subprocess
import tempfile
import unittest

HERE = pathlib.Path(__file__).resolve().parent
MULLION = os.environ.get("MULLION", str(HERE.parent.parent / "build" / "mullion"))
CC = shlex.split(os.environ.get("CC", "cc"))
CXX = shlex.split(os.environ.get("CXX", "c++"))
CFLAGS = shlex.split(os.environ.get("GENERATED_CFLAGS", "-O1"))
STRICT = ["-Wall", "-Wextra", "-Wconversion", "-Wshadow", "-Wpedantic", "-Werror"]
# Python loads nothing that is sanitized, so the second run takes the version for plain x86-64,
# which the first passes over. It also compiles in a quarter of the time.
VERSIONS = ["-DMULLION_NO_DISPATCH"] if os.environ.get("SANITIZED") else []

needs_numpy = unittest.skipUnless(
    importlib.util.find_spec("numpy") and importlib.util.find_spec("pytest"),
    "it needs NumPy and pytest",
)


@functools.cache
def accepted(*flags):
    """The flags if the compiler can link with them, and else none."""
    command = [*CC, *flags, "-x", "c", "-", "-o", os.devnull]
    done = subprocess.run(command, input=b"int main(void) { return 0; }", capture_output=True)
    return list(flags) if done.returncode == 0 else []


class BuildCase(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = pathlib.Path(folder.name)

    def attempt(self, *command, **environment):
        return subprocess.run(
            [str(word) for word in command],
            cwd=self.folder,
            env={**os.environ, **environment},
            capture_output=True,
            text=True,
            errors="replace",
        )

    def succeed(self, *command, **environment):
        done = self.attempt(*command, **environment)
        self.assertEqual(
            done.returncode, 0, f"{command}\n{done.stdout[-3000:]}{done.stderr[:3000]}"
        )
        return done.stdout

    def generate(self, *specs, options=(), into=".", file="spec.yaml"):
        (self.folder / file).write_text("\n---\n".join(specs), encoding="utf-8")
        self.succeed(MULLION, "gen", file, "-o", into, *options)

    def build(self, program, *sources):
        self.succeed(*CC, "-std=c11", *STRICT, *CFLAGS, *sources, "-lcmocka", "-lm", "-o", program)
        return self.folder / program

    def join_sources(self):
        """Makes all.c of every layout, which shows that no names clash, and gives their names."""
        names = sorted(header.stem for header in self.folder.glob("*.h"))
        (self.folder / "all.c").write_text("".join(f'#include "{name}.c"\n' for name in names))
        return names

    def load(self, *flags):
        self.join_sources()
        shared = ["-shared", "-fPIC", "all.c", "-lm", "-o", "all.so"]
        self.succeed(*CC, *STRICT, *VERSIONS, *flags, *shared)
        return ctypes.CDLL(str(self.folder / "all.so"))


class Layout:
    """One layout's functions at one choice of sizes. An array stands for a pointer and a length."""

    def __init__(self, library, name, *sizes):
        self.library, self.name = library, name
        self.sizes = [(ctypes.c_int64 * len(sizes))(*sizes)] if sizes else []

    def call(self, function, *arguments, result=ctypes.c_int, sized=True):
        passed = list(self.sizes) if sized else []
        for argument in arguments:
            if isinstance(argument, array.array):
                passed += [
                    ctypes.c_void_p(argument.buffer_info()[0]),
                    ctypes.c_size_t(len(argument)),
                ]
            else:
                passed.append(ctypes.c_size_t(argument) if isinstance(argument, int) else argument)
        callee = getattr(self.library, f"{self.name}_{function}")
        callee.restype = result
        return callee(*passed)

    def check(self, function, *arguments, sized=True):
        status = self.call(function, *arguments, sized=sized)
        assert status == 0, f"{self.name}_{function} gave status {status}"

    def length(self, function):
        return self.call(function, result=ctypes.c_size_t)

    def shape(self, function):
        numbers = (ctypes.c_int64 * 33)()
        return numbers[: self.call(function, numbers)]

    def origin(self, window):
        numbers = (ctypes.c_int64 * 33)()
        self.check("origin", window, numbers)
        return numbers[: len(self.shape("src_shape"))]

    def gather(self, source, typecode=None):
        result = array.array(typecode or source.typecode, [0]) * self.length("dst_len")
        self.check("gather", source, result)
        return result

    def stitch(self, tiles, batch):
        typecode = "d" if tiles.typecode == "d" else "f"
        image = array.array(typecode, [-1]) * self.length("stitch_image_len")
        scratch = array.array(typecode, [-1]) * self.length("stitch_scratch_len")
        stitcher, uncovered = (ctypes.c_int64 * 16)(), ctypes.c_size_t()
        windows, tile = self.length("window_count"), self.length("stitch_tile_len")
        self.check("stitch_begin", stitcher, image, scratch)
        for first in range(0, windows, batch):
            part = tiles[first * tile : (first + batch) * tile]
            self.check("stitch_add", stitcher, part, first, len(part) // tile, sized=False)
        self.check("stitch_finish", stitcher, ctypes.byref(uncovered), sized=False)
        return image, uncovered.value
