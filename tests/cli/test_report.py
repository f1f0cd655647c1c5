"""What `mullion report` says in each format, and how it compares with an old report."""

import csv
import html.parser
import io
import json
import re

from harness import CLEAN, RAISES, ROOT, UNUSABLE, Case

# 6 windows of 4 at step 3 cover 19 of 20 elements; the copy is 24 elements.
OVERLAP = "input: {shape: [20], axes: [t]}\nsteps:\n  - unfold: [0, 4, 3]\n  - contiguous()\n"
GROWING = (
    "params: {T: {min: 8, max: 400, multiple_of: 2, default: 16}, N: [1, 2]}\nbudget: 4000\n"
    "input: {shape: [N, T]}\nsteps: ['unfold(1, 4, 2)', clone]\n"
)
BACKTICKS = "`[x](y)` <i> *a* _b_ | ~c~ $d$ @e #1 http://f www.g ![h] &amp; \\"


def sized(length, name="a"):
    return f"name: {name}\ninput: {{shape: [{length}], dtype: uint8}}\nsteps: []\n"


class Elements(html.parser.HTMLParser):
    """A page's tags with their attributes, and its text."""

    def __init__(self, page):
        super().__init__()
        self.page, self.tags, self.text = page, [], ""
        self.feed(page)

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.text += data

    def named(self, name):
        return [attributes for tag, attributes in self.tags if tag == name]


class Reports(Case):
    def report(self, spec, form="text", *words, **options):
        self.write("a.yaml", spec)
        return self.mullion("report", "a.yaml", "--format", form, *words, **options).stdout

    def words(self, spec, *words):
        return " ".join(self.report(spec, "text", *words).split())

    def rows(self, spec, *words):
        return list(csv.DictReader(io.StringIO(self.report(spec, "csv", *words))))

    def page(self, spec, *words, **options):
        return Elements(self.report(spec, "html", *words, **options))


class Text(Reports):
    def test_the_steps_and_the_totals(self):
        shown = self.words(OVERLAP)
        for part in (
            "a (a.yaml): within budget, 1 warning",
            "1 unfold(0, 4, 3) [6, 4] [3, 1] view - 80 B [t@3, t+4]",
            "2 contiguous() [6, 4] [4, 1] copy 96 B 176 B",
            "expansion 1.2x, from 80 B to 96 B peak 176 B, <0.1% of the 8 GiB budget",
            "coverage 1 element (5.0%) never read; the rest at most twice",
            "batches of one peak 176 B 176 B 96 B",
            "t |1112112112112112111.| 20 6 windows of 4, step 3; last 1 unread",
            "warning[dropped-edge] step 1:",
        ):
            self.assertIn(part, shown)
        self.assertNotRegex(self.report(OVERLAP), r" \n")

    def test_free_sizes(self):
        shown = self.words(GROWING)
        self.assertIn("over budget", shown)
        self.assertIn("at T=16, N=2", shown)
        self.assertIn("0 shape [N, T] strides [T, 1]", shown)
        self.assertIn("worst peak 9.34 KiB, 239% of the 3.91 KiB budget, at T=400, N=2", shown)
        self.assertIn("at the worst 50 of the 398 windows, of 16 B each", shown)

    def test_each_way_to_put_it(self):
        cases = {
            ("[3]", "unfold(0, 4, 4)", ""): "1 unfold(0, 4, 4) raises",
            ("[1, 1, 4, 4]", "F.unfold(2)", ""): "all 36 elements, of 4 B each",
            ("[9]", "unfold(0, 5, 2)", ""): "`d0@2` counts windows 2 apart; `d0+5` runs inside a",
            ("[9]", "window(0, 3, 1, 2)", ""): "`d0+3*2` runs inside a window of 3, 2 apart",
            ("[9]", "unfold(0, 3, 3)", ""): "`d0/3` counts blocks of 3; `d0%3` runs inside a block",
            ("[8]", "view(2, 4)", ""): "every element is read exactly once",
            ("[8]", "x[:0]", ""): "no element is read",
            ("[0]", "clone()", ""): "expansion -,",
            ("[8]", "sum(0)", "budget: 0"): "- of the 0 B budget",
            ("[8]", "opaque(x, shape=(3,))", ""): "coverage not known",
            ("[1]", "expand(5000)", ""): "expansion 5000x",
            ("[8]", "unfold(0, 4, 4)", "budget: 33"): "largest batch none: one window of 16 B",
            ("[250]", "unfold(0, 2, 2)", "budget: 1001"): ">99% of the 1001 B budget",
            ("[250]", "unfold(0, 2, 2)", "budget: 999"): ">100% of the 999 B budget",
            ("[24]", "unfold(0, 12, 1)", ""): "|123456789++++++987654321|",
            ("[640]", "unfold(0, 1, 2)", ""): "|" + ":" * 64 + "|",
            ("[9]", "x[1:].window(0, 2, 4, 2)", ""): "dilation 2; first 1 unread; 3 unread in gaps",
            ("[8]", "pad((1, 3)).unfold(0, 4, 4)", ""): "padded by 1 before; padded by 3 after",
            ("[8]", "pad((2, 2)).unfold(0, 4, 4)", ""): "padded by 2 at each end",
            ("[8]", f"view({' ' * 9}{'1 * ' * 30}8)", ""): "view( " + "1 * " * 14 + "1 ...",
        }
        for (shape, step, more), part in cases.items():
            with self.subTest(part):
                self.assertIn(
                    part, self.words(f"input: {{shape: {shape}}}\nsteps: ['{step}']\n{more}")
                )

    def test_a_peak_that_is_not_proved_is_not_within_budget(self):
        spec = "params: {T: {min: 16, max: 4096}}\ninput: {shape: [8, T]}\n"
        shown = self.words(spec + "steps: unfold(1, 16, 16).reshape(-1, 16)", "--work-limit", "1")
        self.assertIn("undecided", shown)
        self.assertIn("worst peak at least", shown)

    def test_several_layouts_are_counted(self):
        shown = self.report("---\n".join([CLEAN, RAISES, RAISES, GROWING]))
        self.assertTrue(shown.endswith("4 layouts: 2 raise, 1 over budget, 1 within budget.\n"))

    def test_colour_only_on_a_terminal(self):
        self.assertNotIn("\x1b", self.report(OVERLAP))
        self.assertRegex(self.on_terminal("report", "a.yaml"), r"\x1b\[[\d;]+mcopy\x1b")


class Markdown(Reports):
    def test_the_summary_comes_first(self):
        shown = self.report(f"{OVERLAP}---\nname: b\n{GROWING}", "markdown")
        self.assertLess(shown.index("| `b` | over budget | 9.34 KiB |"), shown.index("<details>"))
        self.assertIn("| 2 | `contiguous()` | `[6, 4]` | `[t@3, t+4]` | `[4, 1]` | copy |", shown)
        self.assertIn("- **warning** `dropped-edge`, step 1:", shown)

    def test_spec_text_starts_no_markup(self):
        spec = f"description: {json.dumps(BACKTICKS)}\n" + OVERLAP.replace("[t]", "['a|`b']")
        shown = self.report(spec, "markdown")
        described = next(line for line in shown.splitlines() if line.startswith("`a.yaml` - "))[11:]
        self.assertEqual(re.sub(r"\\(.)|&#8203;", r"\1", described), BACKTICKS)
        self.assertNotRegex(re.sub(r"\\.|&#8203;", "", described), r"[][`<>*_|~$#&!]|://|www\.")
        self.assertNotRegex(described, r"@\w")
        self.assertEqual(len(re.findall(r"(?<!\\)\|", shown.split("\n| 0 |")[1].split("\n")[0])), 7)

    def test_a_backtick_does_not_end_code(self):
        shown = self.report(OVERLAP.replace("[t]", "['`<i>']"), "markdown")
        self.assertIn("| \\[\\`\\<i\\>\\] |", shown)


class Csv(Reports):
    def test_a_row_for_each_step(self):
        rows = self.rows(OVERLAP)
        self.assertEqual([row["live_bytes"] for row in rows], ["80", "80", "176"])
        self.assertEqual([row["findings"] for row in rows], ["", "dropped-edge", ""])
        last = rows[-1]
        self.assertEqual((last["shape"], last["expansion"], last["unread"]), ("[6, 4]", "1.2", "1"))

    def test_a_step_that_raises_has_a_row(self):
        last = self.rows(RAISES)[-1]
        self.assertEqual(
            (last["effect"], last["verdict"], last["findings"]),
            ("raises", "raises", "window-too-large"),
        )
        self.assertNotIn(None, [*last, *last.values()])

    def test_no_cell_is_a_formula(self):
        self.write('=1+"1";@A1.yaml', "input: {shape: [2]}\nsteps: ['-1 * x']")
        shown = self.mullion("report", '=1+"1";@A1.yaml', "--format", "csv").stdout
        last = list(csv.DictReader(io.StringIO(shown)))[-1]
        self.assertEqual(last["file"], "'=1+\"1\";'@A1.yaml")
        self.assertNotIn(last["code"][0], "=+-@")


class Html(Reports):
    def cells(self, page):
        return {
            (rect["class"], round(float(rect["x"])))
            for rect in page.named("rect")
            if "class" in rect
        }

    def test_the_picture_is_to_scale(self):
        # 478 pixels for 10 elements: 0-1 read once, 2-3 twice, 4-5 once, and the rest never.
        page = self.page("input: {shape: [10]}\nsteps: ['x[:6].unfold(0, 4, 2)']")
        self.assertEqual(self.cells(page), {("r0", 0), ("r3", 96), ("r0", 191), ("lost", 287)})
        self.assertIn("1 read2 readsnever read", page.text)

    def test_the_picture_stays_small(self):
        for size, step in ((512, 384), (512, 1), (3, 7)):
            steps = f"pad((1, 1, 1, 1)).unfold(0, {size}, {step}).unfold(1, {size}, {step})"
            page = self.page(
                f"input: {{shape: [1000003, 1000003], dtype: uint8}}\nsteps: ['{steps}']"
            )
            self.assertLess(len(page.page), 100_000)
            self.assertIn("The middle is left out", page.text)
            self.assertIn("padding", page.text)

    def test_what_is_too_fine_to_draw_says_so(self):
        page = self.page("input: {shape: [9, 9, 4000]}\nsteps: ['x[1:, 1:, 1::2]']")
        self.assertIn("partly unread", page.text)
        self.assertIn("first 1 unread (not drawn)", page.text)

    def test_windows_whose_places_are_not_known_are_not_outlined(self):
        spec = "input: {shape: [8, 8]}\nsteps: ['%s.unfold(0, 4, 4).unfold(1, 4, 4)']"
        self.assertEqual(self.page(spec % "x").page.count('class="outline"'), 2)
        self.assertEqual(self.page(spec % "roll(1, 0)").page.count('class="outline"'), 0)

    def test_the_windows_before_a_model_are_drawn(self):
        page = self.page("input: {shape: [9]}\nsteps: ['unfold(0, 4, 4)', 'opaque(x, shape=(2,))']")
        self.assertIn("2 windows of 4, step 4; last 1 unread", page.text)

    def test_the_peak_against_each_size(self):
        page = self.page(GROWING)
        for part in ("Peak against T", "T=400: 9.34 KiB", "N=1: 176 B", "budget 3.91 KiB"):
            self.assertIn(part, page.text)
        self.assertNotIn("Peak against N", self.page(GROWING, "--set", "N=1").text)

    def test_sizes_that_are_tied_move_together(self):
        spec = "params: {H: {min: 1, max: 9}, W: {min: 1, max: 9}}\nassume: H == W\n"
        page = self.page(spec + "input: {shape: [H, W]}\nsteps: ['unfold(0, 2, 1)']")
        self.assertIn("H=3: 36 B", page.text)
        self.assertIn("H=1: raises", page.text)
        self.assertIn("off the scale", page.text)

    def test_waived_findings_and_unusable_specs_are_shown(self):
        page = self.page(f"{OVERLAP}allow: dropped-edge\n---\n{UNUSABLE}", status=2)
        self.assertIn("waived dropped-edge", page.text)
        self.assertIn("not read a.yaml:9:5", page.text)

    def test_spec_text_adds_no_element(self):
        markup = '"></svg><img src=x>'
        spec = f"description: '{markup}'\n" + OVERLAP.replace("[t]", f"['{markup}']")
        spec += f"  - |\n    view(  # {markup}\n    -1)\n"
        page = self.page(spec)
        self.assertEqual([tag for tag, _ in page.tags].count("img"), 0)
        self.assertIn(markup, page.text)

    def test_every_shipped_spec_is_drawn_with_finite_numbers(self):
        page = Elements(self.mullion("report", ROOT / "specs", "--format", "html").stdout)
        self.assertEqual(len(page.named("a")), len(page.named("h2")))
        for _, attributes in page.tags:
            self.assertNotRegex(" ".join(map(str, attributes.values())), r"\b(nan|inf)\b")
        ids = [attributes["id"] for _, attributes in page.tags if "id" in attributes]
        self.assertEqual(len(ids), len(set(ids)))


class Against(Reports):
    def remember(self, spec):
        self.write("old.json", self.report(spec, "json"))
        return "--against", "old.json"

    def test_how_a_change_is_put(self):
        for before, after, change in (
            (1000, 1125, "+12.5% (1000 B -> 1.10 KiB)"),
            (1000, 500, "-50.0% (1000 B -> 500 B)"),
            (100000, 100001, "+0.001%"),
            (0, 5, "0 B -> 5 B"),
            (7, 7, "unchanged"),
        ):
            self.assertIn(
                f"change {change}", self.words(sized(after), *self.remember(sized(before)))
            )

    def test_growth_fails_only_past_the_share(self):
        against = (*self.remember(sized(1000)), "--max-growth", "10%")
        self.report(sized(1100), "text", *against)
        self.report(sized(1101), "text", *against, status=1)
        self.report(sized(9000, "other"), "text", *against)

    def test_the_old_peak_in_json_and_the_reason_for_failing(self):
        self.write("a.yaml", "input: {shape: [100]}\nsteps: []\n")
        self.mullion("report", "a.yaml", "--format", "json", "-o", "old.json")
        self.write("a.yaml", "input: {shape: [120]}\nsteps: []\n")
        self.write("b.yaml", CLEAN)
        against = ("report", ".", "--against", "old.json")
        layouts = self.json(*against)["layouts"]
        self.assertEqual([x["memory"]["previous_peak_bytes"] for x in layouts], [400, None])
        self.assertIn("+20", self.mullion(*against, "--max-growth", "0.25").stdout)
        done = self.mullion(*against, "--max-growth", "10%", status=1)
        self.assertIn("a.yaml: the peak of `a` grew by more than 10%", done.stderr)

    def test_the_worst_peak_is_what_is_compared(self):
        against = (*self.remember(GROWING), "--max-growth", "0")
        self.report(GROWING.replace("default: 16", "default: 64"), "text", *against)
        self.report(GROWING.replace("400,", "402,"), "text", *against, status=1)

    def test_new_and_removed_layouts_in_each_format(self):
        against = self.remember(f"{sized(1, 'gone')}---\n{sized(2)}")
        spec = f"{sized(4)}---\n{sized(1, 'fresh')}"
        for form in ("text", "markdown", "html"):
            shown = self.report(spec, form, *against)
            self.assertRegex(shown, r"(?i)only in the old report\S* gone")
            self.assertIn("+100.0%", shown)
        self.assertEqual(
            [row["old_worst_peak_bytes"] for row in self.rows(spec, *against)], ["2", ""]
        )

    def test_layouts_of_one_name_pair_off_in_order(self):
        against = self.remember(f"{sized(1)}---\n{sized(2)}")
        rows = self.rows("---\n".join(map(sized, (3, 4, 5))), *against)
        self.assertEqual([row["old_worst_peak_bytes"] for row in rows], ["1", "2", ""])

    def test_a_report_that_another_tool_has_rewritten(self):
        layout = {"file": "./é\n😀.yaml", "name": "a", "memory": {"peak_bytes": 4, "worst": None}}
        text = json.dumps({"other": [-1.5e3, True, {}], "layouts": [layout]}, indent="\t")
        self.write("old.json", text.encode("utf-16"))
        self.assertIn("change +25.0%", self.words(sized(5), "--against", "old.json"))

    def test_a_peak_past_64_bits(self):
        layout = {"name": "a", "memory": {"peak_bytes": 2**70}}
        self.write("old.json", json.dumps({"layouts": [layout]}))
        (row,) = self.rows(sized(5), "--against", "old.json")
        self.assertEqual(row["old_worst_peak_bytes"], str(2**70))

    def test_what_is_no_report_is_refused(self):
        self.write("a.yaml", CLEAN)
        for text in (
            "",
            "{}",
            "[1]",
            '{"layouts": [{}]}',
            '{"layouts": []} x',
            '{"a": "\\q"}',
            '{"a": "b',
            '{"a" 1}',
            '{"a": ?}',
            '{"a": ' + "[" * 9999,
        ):
            self.write("old.json", text)
            self.assertRegex(
                self.refusal("report", "a.yaml", "--against", "old.json"),
                r"old.json:1:\d+: this is not a report",
            )
