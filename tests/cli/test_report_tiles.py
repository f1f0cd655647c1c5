"""Where a report draws the tiles of a loop, and when it draws none."""

import re

from harness import ROOT, Case

TITLE = "Tiles over the input"
GRID = """\
{before}
out = torch.zeros_like(x)
for i in range(0, x.shape[0] - 3, 4):
    for j in range(0, x.shape[1] - 3, 3):
        {body}
x = out
"""
COPY = "out[i:i + 4, j:j + 4] = opaque(x[i:i + 4, j:j + 4])"


class Tiles(Case):
    def picture(self, *words):
        page = self.mullion("report", *words, "--format", "html", status=None).stdout
        self.assertIn("<h3>Steps", page.replace("<h3>Lines", "<h3>Steps"))
        return page.partition(TITLE)[2].partition("</figure>")[0]

    def picture_of(self, code, shape="[9, 12]"):
        steps = "".join(f"  {line}\n" for line in code.splitlines())
        self.write("a.yaml", f"input: {{shape: {shape}, axes: [h, w]}}\nsteps: |\n{steps}")
        return self.picture("a.yaml")

    def tiler(self, height, width):
        spec = str(ROOT / "specs/mistakes/tiler.yaml")
        return self.picture(spec, "--set", f"H={height}", "--set", f"W={width}")

    def captions(self, picture):
        return dict(re.findall(r"<b>(\w+)</b>: ([^<]*)", picture))

    def strips(self, picture, paint):
        found = re.findall(f'class="{paint}" x="(.*?)" width="(.*?)"', picture)
        return [(float(x), float(width)) for x, width in found]

    def test_a_short_loop_is_to_scale(self):
        picture = self.tiler(1000, 1520)  # 4 positions to a pixel
        self.assertEqual(
            self.captions(picture),
            {
                "h": "2 tiles of 512, at 0, 448; in no tile: 960 to 999",
                "w": "3 tiles of 512, at 0, 448, 896; in no tile: 1408 to 1519",
            },
        )
        self.assertEqual(self.strips(picture, "lost"), [(352, 28), (240, 10)])
        self.assertEqual(self.strips(picture, "r3"), [(112, 16), (224, 16), (112, 16)])

    def test_a_long_loop_has_all_its_turns(self):
        picture = self.tiler(16192, 16193)
        tiles = "36 tiles of 512, at 0, 448, 896, ..., 15680"
        self.assertEqual(self.captions(picture), {"h": tiles, "w": f"{tiles}; in no tile: 16192"})
        self.assertEqual(self.strips(picture, "lost"), [(248, 2)])

    def test_tiles_are_placed_in_the_input(self):
        for before, h, w in (
            ("", "at 0, 4; in no tile: 8", "at 0, 3, 6; in no tile: 10 to 11"),
            ("x = x.t() / 2", "at 0, 3; in no tile: 7 to 8", "at 0, 4, 8"),
            ("x = x[1:, 2:]", "at 1, 5; in no tile: 0", "at 2, 5, 8; in no tile: 0 to 1"),
            ("x = F.pad(x, (1, 0, 0, 3))", "at 0, 4, 8", "at -1, 2, 5, 8"),
        ):
            with self.subTest(before):
                found = self.captions(self.picture_of(GRID.format(before=before, body=COPY)))
                self.assertEqual([found[axis].partition(", ")[2] for axis in "hw"], [h, w])

    def test_the_text_report_has_strips(self):
        self.picture_of(GRID.format(before="", body=COPY))
        words = " ".join(self.mullion("report", "a.yaml", status=None).stdout.split())
        self.assertIn("h |11111111.| 9 2 tiles of 4, at 0, 4; in no tile: 8", words)
        self.assertIn("w |1112112111..| 12 3 tiles of 4, at 0, 3, 6", words)

    def test_a_last_tile_after_the_loop_is_no_hole(self):
        code = "x = torch.cat([opaque(x[i:i + 4]) for i in range(0, 8, 4)] + [opaque(x[8:])])"
        picture = self.picture_of(code)
        self.assertEqual(self.captions(picture), {"h": "3 tiles of 1 to 4, at 0, 4, 8"})
        self.assertEqual(self.strips(picture, "lost"), [])

    def test_what_cannot_be_placed_is_not_drawn(self):
        for before, body in (
            ("x = x.roll(1, 0)", COPY),
            ("x = x.reshape(12, 9)", COPY),
            ("x = F.pad(x[:5], (0, 0, 0, 3))", COPY),
            ("x = F.pad(x[None], (1, 0, 0, 0), mode='circular')[0]", COPY),
            ("", "out[i:i + 4, j:j + 4] = opaque(x[i:i + 4].roll(1, 1)[:, j:j + 4])"),
            ("", f"if i + j != 7: {COPY}"),
            ("", COPY.replace("out", "x") + "; out = x"),
        ):
            with self.subTest(before=before, body=body):
                self.assertEqual(self.picture_of(GRID.format(before=before, body=body)), "")
