"""Which version of a kernel a file picks at run time, from qemu's log of the functions that ran."""

import platform
import re
import shutil
import unittest

from toolchain import CC, HERE, STRICT, BuildCase

SPEC = "name: swap\ninput: {shape: [999, 3], dtype: uint8}\nsteps: ['flip(1)']"
WORDS = SPEC.replace("uint8", "int16")
MAIN = """
#include "swap.h"
int main(void) {
    static swap_src_t src[2997], dst[2997];
    for (int i = 0; i < 2997; i++) src[i] = (swap_src_t)(i % 251);
    int wrong = swap_gather(src, 2997, dst, 2997) != swap_STATUS_OK;
    for (int i = 0; i < 2997; i++) wrong |= dst[i] != src[i / 3 * 3 + 2 - i % 3];
    return wrong;
}
"""

# qemu has no AVX-512. So SIMDe stands in for its instructions, and FEATURES for the processor.
PRETENCE = """
#include <stdlib.h>
#include <string.h>
#include <immintrin.h>
#define __builtin_cpu_supports(name) (strstr(getenv("FEATURES"), name) != NULL)
#define target(features) unused
"""


@unittest.skipUnless(
    platform.machine() == "x86_64" and shutil.which("qemu-x86_64"), "needs qemu-user on x86-64"
)
class Dispatch(BuildCase):
    def compile(self, spec, *command):
        self.generate(spec)
        (self.folder / "main.c").write_text(MAIN)
        self.succeed(*command, "-std=c11", *STRICT, "swap.c", "main.c", "-o", "swap")

    def version_on(self, processor, **environment):
        qemu = ["qemu-x86_64", "-cpu", processor, "-d", "in_asm", "-D", "log"]
        self.succeed(*qemu, "./swap", **environment)
        (version,) = set(re.findall(r"swap_kernel_box_(\w+)", (self.folder / "log").read_text()))
        return version

    def test_each_processor_gets_its_widest_kernel(self):
        wanted = {
            "Haswell": "avx2",
            "Haswell,-xsave": "lookups",  # the system does not save the wide registers
            "SandyBridge": "lookups",
            "qemu64": "base",
        }
        for compiler in [CC, *[["clang"]] * bool(shutil.which("clang"))]:
            self.compile(SPEC, *compiler, "-O2")
            self.assertEqual({cpu: self.version_on(cpu) for cpu in wanted}, wanted, compiler)

    def test_float16_is_converted_by_the_processor_only_if_it_can(self):
        halves = WORDS.replace("'flip(1)'", "'flip(1).half()', 'short()'")
        for compiler in [CC, *[["clang"]] * bool(shutil.which("clang"))]:
            self.compile(halves, *compiler, "-O2")
            self.assertEqual(self.version_on("Haswell"), "avx2", compiler)
            self.assertEqual(self.version_on("Haswell,-f16c,-fma"), "lookups", compiler)

    def test_the_macro_leaves_what_the_flags_allow(self):
        for flags, wanted in (([], "base"), (["-mssse3"], "lookups"), (["-mavx2"], "avx2")):
            self.compile(SPEC, *CC, "-DMULLION_NO_DISPATCH", *flags)
            self.assertEqual(self.version_on("Haswell"), wanted)

    def test_the_file_has_no_variable_of_its_own(self):
        self.generate(SPEC)
        self.succeed(*CC, "-O1", "-c", "swap.c")
        self.assertNotRegex(self.succeed("nm", "swap.o"), r"(?m)^\w+ [BbCDd] ")

    def test_avx512_is_picked_with_all_that_it_needs(self):
        if self.attempt(
            *CC, "-E", "-include", "simde/simde-common.h", "-xc", "/dev/null"
        ).returncode:
            self.skipTest("needs SIMDe")
        (self.folder / "pretence.h").write_text(PRETENCE)
        simde = ["-Wno-psabi", "-isystem", HERE.parent / "kernels/avx512", "-include", "pretence.h"]
        self.compile(SPEC, *CC, *simde)
        self.assertEqual(
            self.version_on("qemu64", FEATURES="avx2 avx512bw avx512vbmi"), "avx512vbmi"
        )
        self.assertEqual(self.version_on("qemu64", FEATURES="avx2 avx512bw"), "avx2")
        self.compile(WORDS, *CC, *simde)
        self.assertEqual(self.version_on("qemu64", FEATURES="avx2 avx512bw"), "avx512")
