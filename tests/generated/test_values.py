"""Value steps in generated code, against Python's own arithmetic."""

import array
import math
import struct

from toolchain import MULLION, BuildCase, Layout


def block(name, shape, dtype, *lines, library="torch"):
    code = "".join(f"  {line}\n" for line in lines)
    source = f"{{shape: {shape}, dtype: {dtype}, library: {library}}}"
    return f"name: {name}\ninput: {source}\nsteps: |\n{code}"


def rounded(code, number):
    return struct.unpack(code, struct.pack(code, number))[0]


def half_bits(number):
    return struct.unpack("H", struct.pack("e", number))[0]


class InPlace(BuildCase):
    def refusal(self, text):
        (self.folder / "spec.yaml").write_text(text)
        done = self.attempt(MULLION, "gen", "spec.yaml", "-o", "out")
        self.assertEqual(done.returncode, 2, done.stdout + done.stderr)
        self.assertFalse((self.folder / "out").exists())
        return done.stderr

    def test_a_last_step_in_place_is_generated(self):
        patches = "p = x.unfold(1, 8, 8).unfold(2, 8, 8).permute(1, 2, 0, 3, 4).reshape(-1, 192)"
        planes = "x = x.permute(2, 0, 1).contiguous().float().div_(255).sub_(0.5).div_(0.5)"
        frames = "f = sliding_window_view(x, 400)[::160].copy()"
        self.generate(
            block("divided", [3, 32, 32], "uint8", patches + ".float()", "p /= 255", "return p"),
            block("normalised", [32, 32, 3], "uint8", planes),
            block("halved", [1600], "float32", frames, "f *= 0.5", "return f", library="numpy"),
            block("alone", [4], "float32", "x = x.clone()", "x.add_(1)"),
            block("beside", [4], "float32", "y = x.view(2, 2).t().clone()", "y += 1", "return x"),
        )
        library = self.load("-O1")
        white, ramp = array.array("B", [255] * 3072), array.array("f", range(1600))
        self.assertEqual(set(Layout(library, "divided").gather(white, "f")), {1.0})
        self.assertEqual(set(Layout(library, "normalised").gather(white, "f")), {1.0})
        halves = [(160 * i + j) / 2 for i in range(8) for j in range(400)]
        self.assertEqual(list(Layout(library, "halved").gather(ramp)), halves)
        self.assertEqual(list(Layout(library, "alone").gather(ramp[:4])), [1, 2, 3, 4])
        self.assertEqual(list(Layout(library, "beside").gather(ramp[:4])), [0, 1, 2, 3])

    def test_writes_that_are_not_followed_are_refused(self):
        for lines, reason in [
            (["x = x.clone().exp_()"], "does not follow"),
            (["x = x.clone().add_(0.7, alpha=0.3)"], "does not follow"),
            (["x = x.unfold(0, 4, 2).mul_(2)"], "share an element"),
            (["x = x.repeat(5).sum(0) * 2"], "more than 64 elements"),
            (["w = x.clone()", "w[:4].exp_()", "return w"], "does not follow"),
        ]:
            with self.subTest(lines):
                self.assertIn(reason, self.refusal(block("w", [16], "float32", *lines)))

    def test_a_last_reduction_is_said_to_be_left_to_the_caller(self):
        (self.folder / "spec.yaml").write_text(
            block("averaged", [3, 64], "float32", "x = x.unfold(1, 2, 2).mean(-1)")
        )
        done = self.attempt(MULLION, "gen", "spec.yaml", "-o", ".")
        self.assertEqual(done.returncode, 0)
        for text in done.stderr, (self.folder / "averaged.h").read_text():
            self.assertIn("(`mean`) is left to the caller", text)


class Arithmetic(BuildCase):
    def check(self, dtype, typecode, source, cases):
        self.generate(
            *(block(f"s{i}", [len(source)], dtype, f"x = {step}") for i, step in enumerate(cases))
        )
        library = self.load("-O2")
        for i, (step, wanted) in enumerate(cases.items()):
            with self.subTest(step):
                got = Layout(library, f"s{i}").gather(array.array(typecode, source))
                self.assertEqual(got, array.array(typecode, map(wanted, source)))

    def test_integers(self):
        def wrapped(number):
            return (number + 128) % 256 - 128

        cases = {
            "x // 7": lambda x: x // 7,
            "x // -1": lambda x: wrapped(-x),
            "x.div(-7, rounding_mode='trunc')": lambda x: math.trunc(x / -7),
            "x >> 3": lambda x: x >> 3,
            "x >> 9": lambda x: x >> 9,
            "x << 3": lambda x: wrapped(x << 3),
            "x & 0x3C": lambda x: x & 0x3C,
            "x.abs()": lambda x: wrapped(abs(x)),
            "x.clamp(-5, 100).round()": lambda x: min(max(x, -5), 100),
            "x.clamp(9, 3)": lambda x: 3,
            "F.relu6(x)": lambda x: min(max(x, 0), 6),
        }
        self.check("int8", "b", range(-128, 128), cases)

    def test_floats(self):
        cases = {
            "x.round()": round,
            "x.floor()": math.floor,
            "x.clone().ceil_()": math.ceil,
            "x.trunc()": math.trunc,
            "x.abs().sqrt()": lambda x: math.sqrt(abs(x)),
            "x // 0.1": lambda x: x // 0.1,
            "torch.maximum(x, torch.tensor(2.5))": lambda x: max(x, 2.5),
            "x.round(decimals=1)": lambda x: round(x * 10) / 10,
        }
        self.check("float64", "d", [i / 4 for i in range(-150, 150)] + [2.0**60], cases)

    def test_numpy_rounds_a_number_to_float16_first(self):
        step = "x = x.astype(np.float16) * (1 / 255) - 0.5"
        self.generate(block("norm", [256], "uint8", step, library="numpy"))
        got = Layout(self.load("-O1"), "norm").gather(array.array("B", range(256)), "H")
        wanted = [half_bits(rounded("e", x * rounded("e", 1 / 255)) - 0.5) for x in range(256)]
        self.assertEqual(list(got), wanted)

    def test_numpy_rounds_float64_to_float16_once(self):
        source = [(1 + (2 * i + 1) * 2**-11) * (1 + s * 2**-40) for i in range(99) for s in (-1, 1)]
        step = "x = x.astype(np.float16)"
        self.generate(block("once", [len(source)], "float64", step, library="numpy"))
        got = Layout(self.load("-O1"), "once").gather(array.array("d", source), "H")
        self.assertEqual(list(got), [half_bits(x) for x in source])


class Sampling(BuildCase):
    """The right values are PyTorch's."""

    def gathered(self, shape, dtype, step, source, typecode):
        self.generate(block("s", shape, dtype, f"x = {step}"))
        return list(Layout(self.load("-O1"), "s").gather(source, typecode))

    def test_nearest_rounds_its_positions_in_floats(self):
        got = self.gathered(
            [1, 1, 2], "uint8", "F.interpolate(x, 82)", array.array("B", [0, 1]), "B"
        )
        self.assertEqual(got, [0] * 42 + [1] * 40)

    def test_bilinear_weighs_four_elements(self):
        step = "F.interpolate(x, (3, 4), mode='bilinear')"
        got = self.gathered([1, 1, 2, 2], "float32", step, array.array("f", [0, 4, 8, 20]), "f")
        self.assertEqual(got, [0, 1, 3, 4, 4, 6, 10, 12, 8, 11, 17, 20])

    def test_channels_that_lie_too_far_apart_for_one_load(self):
        step = "F.interpolate(x[..., ::4].permute(0, 3, 1, 2), (1, 70))"
        got = self.gathered([1, 1, 50, 5], "uint8", step, array.array("B", range(250)), "B")
        self.assertEqual(got, [5 * (i * 50 // 70) + c for c in (0, 4) for i in range(70)])

    def test_stereo_becomes_mono(self):
        source = array.array("h", range(-100, 100))
        got = self.gathered([100, 2], "int16", "x.float().mean(1) / 2", source, "f")
        self.assertEqual(got, [(2 * i - 99.5) / 2 for i in range(100)])
