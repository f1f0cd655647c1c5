"""What `stitch` adds to the checks: holes that a margin leaves, and the stitcher's memory."""

import itertools

from harness import Case

GIB = 2**30
VOLUME = """\
params: {{D: {depth}}}
input: {{shape: [1, D, 512, 512], axes: [c, d, h, w]}}
budget: 16GiB
max_expansion: 8
steps:
  - window(1, 128, 64, edge='shift')
  - window(2, 128, 64, edge='shift')
  - window(3, 128, 64, edge='shift')
  - x.permute(1, 2, 3, 0, 4, 5, 6).view(-1, 1, 128, 128, 128)
stitch: {{channels: 105, blend: gaussian{more}}}
"""


def starts_of(length, size, step, edge):
    last = length - size
    starts = list(range(0, last + 1, step))
    if edge == "drop" or starts[-1] == last:
        return starts
    if edge == "spread":
        return [round(i * last / len(starts)) for i in range(len(starts) + 1)]
    return [*starts, last if edge == "shift" else starts[-1] + step]


def has_holes(length, size, step, edge, margin):
    starts = starts_of(length, size, step, edge)
    kept = set()
    for start in starts:
        reaches_end = start == starts[-1] and start + size >= length
        kept |= set(range(start and start + margin, start + size - (0 if reaches_end else margin)))
    return bool(set(range(min(length, starts[-1] + size))) - kept)


class Margins(Case):
    def gaps(self):
        layouts = self.json("check", "a.yaml", status=None)["layouts"]
        return [[f for f in layout["findings"] if f["rule"] == "gap"] for layout in layouts]

    def test_tiles_that_do_not_overlap(self):
        spec = (
            "input: {shape: [3, 256, 256], axes: [c, h, w]}\nstitch: {margin: 4}\n"
            "steps: ['unfold(1, 64, 64)', 'unfold(2, 64, 64)', 'permute(1, 2, 0, 3, 4)']\n"
        )
        self.write("a.yaml", spec)
        ((gap,),) = self.gaps()
        self.assertEqual((gap["line"], gap["column"], gap["step"]), (2, 18, 3))
        self.assertIn("60..67 of axis h", gap["message"])
        self.assertIn(
            "overlap the windows by at least 8", self.mullion("check", "a.yaml", status=1).stdout
        )
        self.write("a.yaml", spec.replace("64, 64", "64, 48"))
        self.assertEqual(self.gaps(), [[]])
        self.write("a.yaml", spec + "allow: [gap]\n")
        self.mullion("check", "a.yaml")

    def test_windows_cut_by_a_reshape(self):
        self.write("a.yaml", "input: {shape: [32]}\nsteps: ['view(4, 8)']\nstitch: {margin: 1}\n")
        self.assertEqual(self.rules("a.yaml", status=1), ["gap"])

    def test_the_condition_is_exact(self):
        edges, flips = ["drop", "pad", "shift", "spread"], ["", ", flip(0)"]
        kinds = list(itertools.product([3, 6, 7, 8], edges, [1, 2], flips))
        specs = (
            "params: {L: {min: 8, max: 40}}\ninput: {shape: [L]}\n"
            f"steps: [\"window(0, 8, {step}, edge='{edge}')\"{flip}]\n"
            f"stitch: {{margin: {margin}}}\n"
            for step, edge, margin, flip in kinds
        )
        self.write("a.yaml", "---\n".join(specs))
        for (step, edge, margin, flip), gaps in zip(kinds, self.gaps(), strict=True):
            with self.subTest(step=step, edge=edge, margin=margin, flip=flip):
                wanted = [n for n in range(8, 41) if has_holes(n, 8, step, edge, margin)]
                self.assertEqual([gap["witness"]["L"] for gap in gaps], wanted[:1])
                if gaps and gaps[0]["condition"]:
                    names = {"ceil_div": lambda a, b: -(-a // b)}
                    found = [n for n in range(8, 41) if eval(gaps[0]["condition"], names, {"L": n})]
                    self.assertEqual(found, wanted)


class Memory(Case):
    def test_the_image_counts(self):
        self.write("a.yaml", VOLUME.format(depth=512, more=""))
        self.assertIn("over-budget", self.rules("a.yaml", status=1))
        memory = self.json("report", "a.yaml", status=None)["layouts"][0]["memory"]
        self.write("b.yaml", VOLUME.format(depth=512, more="").split("stitch")[0])
        without = self.json("report", "b.yaml")["layouts"][0]["memory"]
        scratch = memory["peak_bytes"] - without["peak_bytes"] - 52.5 * GIB
        self.assertTrue(3 * 512 * 4 < scratch < 10_000, scratch)

    def test_fit_leaves_room_for_the_image(self):
        self.write("a.yaml", VOLUME.format(depth="{min: 128, max: 512}", more=""))
        fits = self.mullion("fit", "a.yaml", "--select", "over-budget").stdout
        self.assertIn("every D from 128 to 142 fits", fits)

    def test_a_batch_has_room_for_the_image_and_the_outputs(self):
        self.write("a.yaml", VOLUME.format(depth=512, more=", dtype: float16"))
        memory = self.json("report", "a.yaml", "--budget", "60GiB")["layouts"][0]["memory"]
        each = 128**3 * (4 + 105 * 2)
        self.assertEqual(memory["generated"]["largest_batch"], (60 - 52.5 - 0.5) * GIB // each)
        self.assertIn("none: one window", self.mullion("report", "a.yaml").stdout)

    def test_bands_take_a_band(self):
        self.write("a.yaml", VOLUME.format(depth=512, more=""))
        stitch = self.json("report", "a.yaml")["layouts"][0]["memory"]["generated"]["stitch"]
        self.assertEqual(stitch["whole_bytes"] - stitch["banded_bytes"], 52.5 * GIB * 3 / 4)
        others = GIB / 2 + 128**3 * 4 * 106
        self.assertEqual(stitch["banded_peak_bytes"], stitch["banded_bytes"] + others)
        self.assertRegex(
            self.mullion("report", "a.yaml").stdout, "in bands +13.1 GiB; peak 14.5 GiB"
        )

        check = ("check", "a.yaml", "--budget", "20GiB")
        self.assertIn("`bands: true`", self.mullion(*check, status=1).stdout)
        self.write("a.yaml", VOLUME.format(depth=512, more=", bands: true"))
        self.mullion(*check)
