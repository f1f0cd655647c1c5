"""The stack that a header states, against what GCC says that the deepest call takes."""

import re
import shutil
import unittest

from toolchain import CC, HERE, MULLION, BuildCase, accepted

GRAPH = ["-fstack-usage", "-fcallgraph-info=su"]
WORKLOADS = HERE.parent.parent / "bench" / "workloads"
RED_ZONE = 128  # below the stack pointer, which a leaf on x86-64 uses and GCC does not count


def deepest_calls(graph):
    """For each function, its frame and those under it. One that calls itself raises."""
    frames = {
        name: int(size)
        for name, size in re.findall(r'node: \{ title: "([^"]+)".*?\\n(\d+) bytes', graph)
    }
    assert "(dynamic)" not in graph, "a frame has no bound"
    edges = re.findall(r'sourcename: "([^"]+)" targetname: "([^"]+)"', graph)

    def depth(name):
        return frames.get(name, 0) + max((depth(b) for a, b in edges if a == name), default=0)

    return {name: depth(name) for name in frames}


@unittest.skipUnless(accepted("-fcallgraph-info=su", "-E"), "needs GCC 10")
class Stack(BuildCase):
    def check(self, *compiler, beyond=RED_ZONE):
        names = self.join_sources()
        # On a hit, ccache would leave the graph of the compilation before.
        self.succeed("env", "CCACHE_DISABLE=1", *compiler, *GRAPH, "-c", "all.c")
        depths = deepest_calls((self.folder / "all.ci").read_text())
        for name in names:
            header = (self.folder / f"{name}.h").read_text()
            stated = int(re.search(r"STACK_BYTES (\d+)", header)[1])
            public = re.findall(rf"^\w.*\b({name}_\w+)\(", header, re.MULTILINE)
            used = max(depths[function] for function in public if function in depths)
            with self.subTest(name, compiler=compiler):
                self.assertLessEqual(used + beyond, stated)
                self.assertLess(stated, 2 * used + 8192)

    def test_small_code(self):
        for only in ([], ["--only", "gather"]):
            self.succeed(MULLION, "gen", HERE / "layouts", "--small", *only, "-o", ".")
            self.check(*CC, "-O2")
            if shutil.which("arm-none-eabi-gcc"):
                cortex = ["arm-none-eabi-gcc", "-mcpu=cortex-m0plus", "-mthumb", "-ffreestanding"]
                self.check(*cortex, "-Os", beyond=0)

    def test_tuned_code(self):
        names = "camera_tiles|im2row_3x3|nchw_to_nhwc|normalised_patches"
        folders = [WORKLOADS / "main", WORKLOADS / "values"]
        self.succeed(MULLION, "gen", *folders, "--match", names, "-o", ".")
        self.check(*CC, "-O2", *accepted("-fopenmp"))
