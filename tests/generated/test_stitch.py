"""Gathering and stitching, held against the input and against a plain weighted mean."""

import array
import ctypes
import itertools
import math
import random
import struct

from toolchain import BuildCase, Layout

BLENDS = ["average", "hann", "gaussian"]
EDGES = ["drop", "pad", "shift", "spread"]
SIZE, STEP, FILL = 6, 4, -7
AWKWARD = {1: [(6,), (7,), (53,)], 2: [(6, 11), (17, 10), (13, 23)], 3: [(7, 6, 15), (11, 13, 9)]}
OUT_OF_ORDER = 6


def round_trip_spec(name, rank, edge, blend):
    sizes = "DHW"[-rank:]
    params = ", ".join(f"{size}: {{min: {SIZE}, max: 99}}" for size in sizes)
    steps = [f"window({axis + 1}, {SIZE}, {STEP}, edge='{edge}')" for axis in range(rank)]
    steps += [f"movedim(0, {rank})", f"flatten(0, {rank - 1})"]
    return (
        f"name: {name}\nparams: {{{params}}}\ninput: {{shape: [2, {', '.join(sizes)}]}}\n"
        f"steps: {steps}\nstitch: {{blend: {blend}, fill: {FILL}}}\n"
    )


def noise(count):
    generator = random.Random(count)
    return array.array("f", [generator.uniform(1, 2) for _ in range(count)])


def indices(*shape):
    return itertools.product(*map(range, shape))


class RoundTrips(BuildCase):
    def check_round_trip(self, layout, shape, edge):
        source = noise(2 * math.prod(shape))
        tiles = layout.gather(source)
        image, uncovered = layout.stitch(tiles, layout.length("window_count"))
        kept = [n - (n - SIZE) % STEP if edge == "drop" else n for n in shape]
        self.assertEqual(uncovered, 2 * (math.prod(shape) - math.prod(kept)))
        for (_, *index), got, given in zip(indices(2, *shape), image, source):
            covered = all(i < n for i, n in zip(index, kept))
            self.assertAlmostEqual(got, given if covered else FILL, delta=2e-6)
        for batch in (1, 2, 5):
            self.assertEqual(layout.stitch(tiles, batch), (image, uncovered))

    def test_an_identity_model_gives_the_input_back(self):
        kinds = {f"r{r}_{e}_{b}": (r, e, b) for r in AWKWARD for e in EDGES for b in BLENDS}
        self.generate(*(round_trip_spec(name, *kind) for name, kind in kinds.items()))
        library = self.load()
        for name, (rank, edge, _) in kinds.items():
            for shape in AWKWARD[rank]:
                with self.subTest(name, shape=shape):
                    self.check_round_trip(Layout(library, name, *shape), shape, edge)


TILES = (
    "'F.pad(x, (1, 1, 0, 0))', \"window(-2, 6, 3, edge='shift')\", \"window(-2, 6, 3, edge='pad')\""
)
TAPERS = {
    "average": lambda place: 1,
    "hann": lambda place: math.sin(math.pi * place) ** 2,
    "gaussian": lambda place: math.exp(-0.5 * ((place - 0.5) / 0.2) ** 2),
}


def weights(blend, start, length, is_first, is_last, scale, margin):
    """{place in the image: (place in the tile, weight)} along one axis."""
    size, cut = 6 * scale, margin * scale
    found = {}
    for i in range(0 if is_first else cut, size if is_last else size - cut):
        in_core = min(max(i - cut, 0), size - 2 * cut - 1)
        if 0 <= start * scale + i < length * scale:
            found[start * scale + i] = i, TAPERS[blend]((in_core + 0.5) / (size - 2 * cut))
    return found


def weighted_mean(tiles, blend, channels, scale, margin):
    """{(channel, row, column): value} for TILES on 13 by 11 pixels."""
    tops, lefts, size = [0, 3, 6, 7], [-1, 2, 5, 8], 6 * scale
    sums = {}
    for window, (top, left) in enumerate(itertools.product(tops, lefts)):
        rows = weights(blend, top, 13, top == 0, top == 7, scale, margin)
        columns = weights(blend, left, 11, left == -1, left == 8, scale, margin)
        for c, y, x in itertools.product(range(channels), rows, columns):
            value = tiles[((window * channels + c) * size + rows[y][0]) * size + columns[x][0]]
            weight = rows[y][1] * columns[x][1]
            total, weighed = sums.get((c, y, x), (0, 0))
            sums[c, y, x] = total + weight * value, weighed + weight
    return {place: total / weighed for place, (total, weighed) in sums.items()}


class Models(BuildCase):
    def test_channels_scale_and_margin(self):
        planar, interleaved = (0, 1, 2), (1, 2, 0)
        last = "'movedim(0, 2)'"
        kinds = [  # the input, the steps around TILES, the image's axes, and what `stitch` says
            ("[3, 13, 11]", f"{TILES}, {last}", planar, "hann", 2, 2, 1),
            ("[1, 13, 11]", f"{TILES}, {last}", planar, "gaussian", 4, 1, 0),
            ("[13, 11, 3]", f"'movedim(2, 0)', {TILES}, {last}", interleaved, "average", 1, 3, 1),
            ("[13, 11]", TILES, planar, "hann", 3, 1, 1),
        ]
        specs = []
        for i, (shape, steps, _, blend, channels, scale, margin) in enumerate(kinds):
            sigma = ", sigma: 0.2" if blend == "gaussian" else ""
            stitch = (
                f"blend: {blend}{sigma}, channels: {channels}, scale: {scale}, margin: {margin}"
            )
            specs.append(
                f"name: m{i}\ninput: {{shape: {shape}}}\nsteps: [{steps}]\nstitch: {{{stitch}}}"
            )
        self.generate(*specs)
        library = self.load()
        for i, (_, _, order, blend, channels, scale, margin) in enumerate(kinds):
            with self.subTest(i):
                layout, extents = Layout(library, f"m{i}"), (channels, 13 * scale, 11 * scale)
                shape = [extents[axis] for axis in order]
                self.assertEqual(layout.shape("stitch_shape"), shape)
                tiles = noise(16 * channels * 36 * scale**2)
                image, uncovered = layout.stitch(tiles, 3)
                self.assertEqual(uncovered, 0)
                wanted = weighted_mean(tiles, blend, channels, scale, margin)
                for index, got in zip(indices(*shape), image):
                    place = tuple(index[order.index(axis)] for axis in range(3))
                    self.assertAlmostEqual(got, wanted[place], delta=2e-6)

    def test_one_window_cut_by_a_reshape_is_scaled(self):
        kinds = {  # the input, its axes, the view, the permute, and the image
            "row": ([1, 3, 8, 64], "nchw", (1, 3, 1, 8, 8, 8), (0, 2, 4, 1, 3, 5), [1, 3, 16, 128]),
            "grey": ([8, 64], "hw", (1, 8, 8, 8), (0, 2, 1, 3), [16, 128]),
            "last": ([16, 8, 3], "yxc", (2, 8, 1, 8, 3), (0, 2, 1, 3, 4), [32, 16, 3]),
            "batch": ([3, 16, 16], "chw", (1, 3, 2, 8, 2, 8), (0, 2, 4, 1, 3, 5), [3, 32, 32]),
        }
        self.generate(
            *(
                f"name: {name}\ninput: {{shape: {shape}, axes: {list(axes)}}}\n"
                f"window_rank: {2 + ('c' in axes)}\n"
                f"steps: ['view{view}.permute{order}']\nstitch: {{scale: 2}}"
                for name, (shape, axes, view, order, _) in kinds.items()
            )
        )
        library = self.load()
        for name, (*_, image) in kinds.items():
            self.assertEqual(Layout(library, name).shape("stitch_shape"), image, name)
        image, uncovered = Layout(library, "grey").stitch(array.array("f", range(16 * 128)), 3)
        wanted = [x // 16 * 256 + y * 16 + x % 16 for y, x in indices(16, 128)]
        self.assertEqual((list(image), uncovered), (wanted, 0))

    def test_odd_grids(self):
        self.generate(
            "name: one_row\ninput: {shape: [2, 4, 9]}\nstitch: {scale: 2}\n"
            "steps: ['unfold(1, 4, 4)', 'unfold(2, 3, 3)', 'permute(1, 2, 0, 3, 4)']",
            "name: dilated\ninput: {shape: [9], dtype: float64}\nstitch: {fill: 0.5}\n"
            "steps: ['window(0, 2, 5, dilation=2)']",
            "name: in_digits\ninput: {shape: [18]}\nstitch: hann\nwindow_rank: 2\n"
            "steps: ['unfold(0, 8, 2)', 'view(2, 3, 4, 2)']",
            "name: narrow\ninput: {shape: [9, 9]}\nstitch: {blend: gaussian, sigma: 0.001}\n"
            "steps: ['unfold(0, 9, 9)', 'unfold(1, 9, 9)']",
        )
        library = self.load()
        self.assertEqual(Layout(library, "one_row").shape("stitch_shape"), [2, 8, 18])
        image, uncovered = Layout(library, "dilated").stitch(array.array("d", [1, 2, 3, 4]), 1)
        self.assertEqual((list(image), uncovered), ([1, 0.5, 2, 0.5, 0.5, 3, 0.5, 4, 0.5], 5))
        self.assertEqual(Layout(library, "narrow").stitch(noise(81), 1), (noise(81), 0))

        layout = Layout(library, "in_digits")
        for got, given in zip(layout.stitch(layout.gather(noise(18)), 4)[0], noise(18)):
            self.assertAlmostEqual(got, given, delta=2e-6)

        never_begun = (ctypes.c_int64 * 16)()
        status = Layout(library, "narrow").call("stitch_add", never_begun, noise(81), 0, 1)
        self.assertEqual(status, OUT_OF_ORDER)


def pixels(name, channels, more, stitch):
    return (
        f"name: {name}\ninput: {{shape: [8, 8, {channels}], axes: [h, w, c]}}\nstitch: {stitch}\n"
        f"steps: ['x.unfold(0, 4, 2).unfold(1, 4, 2).reshape(9, -1, 4, 4){more}']"
    )


class Heads(BuildCase):
    def test_channels_go_back_to_their_places(self):
        self.generate(
            pixels("bgr", 3, ".flip(1)", "true"),
            pixels("own", 3, ".flip(1)", "{channels: 3}"),
            pixels("rgba", 4, "[:, :3]", "{fill: -1}"),
            pixels("rgb", 4, "[:, :3]", "{channels: 3}"),
        )
        library = self.load()
        for name, given, wanted, uncovered in [
            ("bgr", [1, 2, 4], [1, 2, 4], 0),
            ("own", [1, 2, 4], [4, 2, 1], 0),
            ("rgba", [1, 2, 4, 8], [1, 2, 4, -1], 64),
            ("rgb", [1, 2, 4, 8], [1, 2, 4], 0),
        ]:
            layout = Layout(library, name)
            image, count = layout.stitch(layout.gather(array.array("f", given * 64)), 2)
            self.assertEqual((list(image), count), (wanted * 64, uncovered), name)

    def test_narrow_outputs_give_the_bytes_of_their_values(self):
        def halves(bits):
            return struct.unpack("e", struct.pack("H", bits))[0]

        def brain_floats(bits):
            return struct.unpack("f", struct.pack("I", bits << 16))[0]

        finite = [bits for bits in range(1 << 16) if bits & 0x7C00 != 0x7C00]
        quantised = ", dequantize: {scale: 0.375, zero_point: 7}"
        kinds = [
            ("float16", "", "H", finite, halves),
            ("bfloat16", "", "H", finite, brain_floats),
            ("int8", quantised, "b", range(-128, 128), lambda q: (q - 7) * 0.375),
            ("uint8", "", "B", range(256), float),
        ]
        spec = (
            "name: of_{0}\ninput: {{shape: [32800]}}\nsteps: ['unfold(0, 64, 32)']\n"
            "stitch: {{blend: hann, dtype: {0}{1}}}"
        )
        self.generate(spec.format("float32", ""), *(spec.format(*kind) for kind in kinds))
        library = self.load("-O2")
        for dtype, _, typecode, elements, value in kinds:
            tiles = array.array(typecode, itertools.islice(itertools.cycle(elements), 1 << 16))
            wanted, _ = Layout(library, "of_float32").stitch(
                array.array("f", map(value, tiles)), 99
            )
            image, _ = Layout(library, f"of_{dtype}").stitch(tiles, 99)
            self.assertEqual(image.tobytes(), wanted.tobytes(), dtype)

    def test_a_strided_head_and_a_letterbox(self):
        self.generate(
            "name: cells\ninput: {shape: [20]}\nstitch: {scale: 1/4}\n"
            "steps: ['F.pad(x, (6, 6)).unfold(0, 16, 8)']",
            "name: boxed\ninput: {shape: [4, 8, 3], axes: [h, w, c]}\n"
            "steps: ['F.pad(x.permute(2, 0, 1), (0, 0, 2, 2))[None]']\n"
            "stitch: {scale: 0.5, channels: 2}",
        )
        library = self.load()
        image, uncovered = Layout(library, "cells").stitch(array.array("f", range(12)), 2)
        self.assertEqual((list(image), uncovered), ([1, 3, 4, 7, 8, 10], 0))
        boxed = Layout(library, "boxed")
        self.assertEqual(boxed.shape("stitch_tile_shape"), [2, 4, 4])
        self.assertEqual(boxed.shape("stitch_shape"), [2, 4, 2])
        wanted = [c * 16 + (y + 1) * 4 + x for y, x, c in indices(2, 4, 2)]
        self.assertEqual(list(boxed.stitch(array.array("f", range(32)), 1)[0]), wanted)


class Bands(BuildCase):
    def test_rows_come_back_as_soon_as_they_are_finished(self):
        self.generate(
            "name: slide\ninput: {shape: [2, 21, 10]}\nstitch: {margin: 1}\n"
            "steps: ['unfold(1, 8, 5)', 'unfold(2, 6, 4)']"
        )
        layout, taken = Layout(self.load(), "slide"), []
        self.assertEqual(layout.length("stitch_band_len"), 8 * 10)

        @ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.POINTER(ctypes.c_int64))
        def take_rows(_, rows):
            taken.append((window, rows[1:4], rows[4:7]))

        stitcher = (ctypes.c_int64 * 16)()
        buffers = noise(80), noise(layout.length("stitch_scratch_len"))
        layout.check("stitch_band_begin", stitcher, *buffers, take_rows, None)
        for window in range(12):
            layout.check("stitch_band_add", stitcher, noise(48), window, 1)
        one = [(1, 0, 6), (3, 6, 5), (5, 11, 8), (5, 19, 2)]
        wanted = [(6 * n + at, [n, top, 0], [1, rows, 10]) for n in (0, 1) for at, top, rows in one]
        self.assertEqual(taken, wanted)
