"""The HTML report as a browser shows it: in light and dark, on a phone and in print."""

import os
import pathlib
import subprocess
import unittest

from chromium import Chromium

HERE = pathlib.Path(__file__).resolve().parent
PICTURES = pathlib.Path(os.environ["PICTURES"])
MARKUP = "</p><img src=x><script>document.title = 'ran'</script>"
SEVERAL = f"""
name: gigapixel
input: {{shape: [100000, 120000], axes: [h, w], dtype: uint8}}
steps: ["F.pad(x, (64, 64, 64, 64))", "unfold(0, 512, 384)", "unfold(1, 512, 384)"]
---
name: marked_up
description: "{MARKUP}"
input: {{shape: [100], axes: ["<b>t"]}}
steps: ["unfold(0, 10, 20)"]
---
name: frames
input: {{shape: [160000]}}
steps: ["unfold(0, 400, 160)", contiguous]
"""

# The least contrast, as WCAG defines it, between any text and what is behind it.
LEAST_CONTRAST = """(() => {
  const light = colour => colour.match(/[\\d.]+/g).slice(0, 3).map(v => v / 255)
    .map(v => v <= 0.04045 ? v / 12.92 : ((v + 0.055) / 1.055) ** 2.4)
    .reduce((sum, v, i) => sum + v * [0.2126, 0.7152, 0.0722][i], 0.05);
  const behind = e => !e ? 'rgb(255, 255, 255)'
    : getComputedStyle(e).backgroundColor.startsWith('rgba') ? behind(e.parentElement)
    : getComputedStyle(e).backgroundColor;
  return Math.min(...[...document.querySelectorAll('body *:not(script, title)')]
    .filter(e => [...e.childNodes].some(n => n.nodeType === 3 && n.data.trim()))
    .map(e => light(getComputedStyle(e)[e.ownerSVGElement ? 'fill' : 'color']) / light(behind(e)))
    .map(ratio => Math.max(ratio, 1 / ratio)));
})()"""


def report(name, *words, **options):
    page = PICTURES / f"{name}.html"
    command = [os.environ["MULLION"], "report", *words, "--format", "html"]
    page.write_bytes(
        subprocess.run(command, cwd=HERE, stdout=subprocess.PIPE, check=True, **options).stdout
    )
    return page


class Page(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        PICTURES.mkdir(parents=True, exist_ok=True)
        cls.tiles = report("tiles", "tiles.yaml")
        cls.several = report("several", "-", input=SEVERAL.encode())
        cls.browser = Chromium()
        cls.addClassCleanup(cls.browser.close)

    def texts(self, selector):
        return self.browser.evaluate(
            f"[...document.querySelectorAll({selector!r})].map(e => e.textContent.trim())"
        )

    def test_it_is_legible_everywhere(self):
        views = {
            "light": {},
            "dark": {"scheme": "dark"},
            "phone": {"width": 360},
            "print": {"width": 720, "scheme": "dark", "media": "print"},
        }
        for page in (self.tiles, self.several):
            for name, view in views.items():
                with self.subTest(page=page.name, view=name):
                    self.browser.open(page, **view)
                    (PICTURES / f"{page.stem}-{name}.png").write_bytes(self.browser.screenshot())
                    self.assertGreaterEqual(self.browser.evaluate(LEAST_CONTRAST), 4.5)
                    self.assertTrue(
                        self.browser.evaluate("document.documentElement.scrollWidth <= innerWidth")
                    )
                    ink = self.browser.evaluate("getComputedStyle(document.body).color")
                    self.assertEqual(int(ink[4:].split(",")[0]) > 128, name == "dark")

    def test_the_verdict_comes_first(self):
        self.browser.open(self.tiles, width=1000)
        self.assertEqual(self.texts("h1"), ["tiles is over budget"])
        self.assertEqual(self.texts(".findings .name"), ["over-budget", "dropped-edge"])
        self.assertLess(
            self.browser.evaluate(
                "document.querySelector('.findings').getBoundingClientRect().bottom"
            ),
            600,
        )
        (PICTURES / "readme.png").write_bytes(self.browser.screenshot(".narrow"))

    def test_it_loads_nothing_and_spec_text_stays_text(self):
        self.browser.open(self.several)
        requests = [
            sent["request"]["url"] for sent in self.browser.reported("Network.requestWillBeSent")
        ]
        self.assertEqual(requests, [self.several.as_uri()])
        self.assertEqual(
            self.browser.reported("Log.entryAdded")
            + self.browser.reported("Runtime.exceptionThrown"),
            [],
        )
        self.assertEqual(self.texts("#layout-1 header p"), [MARKUP])
        self.assertEqual(self.texts("#layout-1 svg .name"), ["<b>t"])
        self.assertIn("3 layouts", self.browser.evaluate("document.title"))

    def test_the_summary_sorts(self):
        self.browser.open(self.several)
        for column, names in (
            (0, ["frames", "gigapixel", "marked_up"]),
            (2, ["gigapixel", "frames", "marked_up"]),
            (2, ["marked_up", "frames", "gigapixel"]),
        ):
            self.browser.evaluate(f"document.querySelectorAll('#summary button')[{column}].click()")
            self.assertEqual(self.texts("#summary a"), names)

    def test_it_prints_the_summary_and_each_layout_on_a_page(self):
        self.browser.open(self.several)
        printed = self.browser.pdf()
        (PICTURES / "several.pdf").write_bytes(printed)
        self.assertEqual(printed.count(b"/Type /Page\n"), 4)
