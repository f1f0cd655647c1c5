"""Tiling loops as projects write them: each is proved when right, and caught when broken."""

from harness import Case

IMPORTS = "import cv2\nimport numpy as np\nimport torch\nimport torch.nn.functional as F\n\n"


class Idioms(Case):
    def verdicts(
        self,
        code,
        steps="|\n  return run(x)",
        library="torch",
        shape="[T]",
        expect="round_trip: true",
        most=30000,
    ):
        """The errors and warnings, and all that is unknown."""
        self.write("tiler.py", IMPORTS + code)
        self.write(
            "a.yaml",
            f"python: tiler.py\nparams: {{T: {{min: 8, max: {most}}}}}\n"
            f"input: {{shape: {shape}, library: {library}}}\n"
            f"steps: {steps}\nexpect: {{{expect}}}\n",
        )
        findings = self.json("check", "a.yaml", status=None)["layouts"][0]["findings"]
        self.assertEqual([f["rule"] for f in findings if f["when"] == "unknown"], [])
        return {f["rule"] for f in findings if f["severity"] != "note"}

    def assert_tells(self, code, right, wrong, **keys):
        self.assertIn(right, code)
        self.assertEqual(self.verdicts(code, **keys), set())
        self.assertIn("expect-failed", self.verdicts(code.replace(right, wrong), **keys))

    def test_names_that_a_turn_is_first_to_read(self):
        code = """\
SIDE = 8

def cut(x, at):
    return x[at:at + SIDE]

def run(x):
    total, count = x.new_zeros(len(x)), x.new_zeros(len(x))
    for at in range(0, len(x), 6):
        tile = cut(x, at)
        total += F.pad(tile, (at, len(x) - at - len(tile)))
        count[at:at + SIDE] += 1
    return total / count
"""
        self.assert_tells(code, "SIDE = 8", "SIDE = 5")

    def test_list_of_the_file_that_a_turn_is_first_to_read(self):
        code = """\
STARTS = []

def run(x):
    for at in range(0, len(x), 8):
        STARTS.append(at)
    return torch.cat([x[at:at + 8] for at in STARTS])
"""
        self.assert_tells(code, "at + 8", "at + 7")

    def test_split_at_listed_places(self):
        code = "def run(x):\n    return {}({}(x, list(range(16, len(x), 16))))\n"
        for library, join, split in (
            ("torch", "torch.cat", "torch.tensor_split"),
            ("numpy", "np.concatenate", "np.array_split"),
            ("numpy", "np.concatenate", "np.split"),
        ):
            with self.subTest(split):
                self.assert_tells(
                    code.format(join, split), "16))))", "16)))[1:] or [x])", library=library
                )

    def test_array_for_the_list_of_its_rows(self):
        code = "def run(x):\n    return np.concatenate(x, axis=0).reshape(-1, 4)\n"
        self.assert_tells(code, "(x,", "(x[::-1],", library="numpy", shape="[T, 4]")

    def test_outer_product_of_lists(self):
        code = """\
def run(x):
    total, weights = np.zeros_like(x), np.zeros_like(x)
    taper = np.outer([0.5, 1.0, 0.25], [1.0, 2.0])
    for at in range(len(x) - 2):
        total[at:at + 3] += x[at:at + 3] * taper
        weights[at:at + 3] += taper
    return total / weights
"""
        self.assert_tells(code, "0.25", "0.0", library="numpy", shape="[T, 2], dtype: float64")

    def test_borders_of_opencv(self):
        for border, mode, other in (
            ("CONSTANT", "constant", "REPLICATE"),
            ("REPLICATE", "edge", "REFLECT"),
            ("REFLECT", "symmetric", "REFLECT_101"),
            ("WRAP", "wrap", "REFLECT"),
            ("REFLECT_101", "reflect", "REFLECT"),
        ):
            with self.subTest(border):
                self.assert_tells(
                    f"run = lambda x: cv2.copyMakeBorder(x, 1, 2, 3, 0, cv2.BORDER_{border})\n",
                    border,
                    other,
                    library="numpy",
                    shape="[T, 6, 3]",
                    expect=f"same_as: [\"np.pad(x, ((1, 2), (3, 0), (0, 0)), mode='{mode}')\"]",
                )

    def test_function_that_a_call_gives(self):
        code = """\
def tiled(model, side):
    return lambda x: torch.cat([model(x[at:at + side]) for at in range(0, len(x), 8)])
"""
        self.assert_tells(code, "at + side", "at + side - 1", steps="['tiled(opaque, 8)(x)']")

    def test_figures_where_a_split_has_thousands_of_pieces(self):
        self.assertEqual(self.verdicts("run = lambda x: torch.cat(x.split(2))\n"), set())
        layout = self.json("report", "a.yaml")["layouts"][0]
        self.assertEqual(layout["memory"]["peak_bytes"], 2 * 4 * 30000)

    def test_long_weights_over_their_greatest(self):
        code = """\
def run(x):
    ramp = torch.cat([torch.arange(1, 20001), torch.arange(20000, 0, -1)])
    ramp = (ramp / ramp.max()) ** 1.0
    total, weights = torch.zeros_like(x), torch.zeros_like(x)
    for at in range(0, len(x), 1000):
        piece = x[at:at + len(ramp)]
        total[at:at + len(ramp)] += piece * ramp[:len(piece)]
        weights[at:at + len(ramp)] += ramp[:len(piece)]
    return total / weights
"""
        self.assertEqual(self.verdicts(code), set())

    NOTES = """\
def run(x):
    out, metas = torch.zeros_like(x), [{"shape": (8,)}]
    for at in range(0, len(x), 8):
        tile = x[at:at + 8]
        metas[0]["shape"] = tile.shape
        out[at:at + 8] = tile
    return out
"""

    def test_notes_in_a_dict(self):
        self.assert_tells(self.NOTES, "len(x), 8", "len(x), 9")

    def test_notes_that_are_read_again(self):
        for old, new in (
            ("return out", 'return out * (metas[0]["shape"] == (8,))'),
            ("return out", 'return out * (metas[0] == {"shape": (8,)})'),
            ("tile = x[at:at + 8]", 'tile = x[at:at + 8] * (at == 0 or metas[0]["shape"] != (8,))'),
        ):
            with self.subTest(new):
                self.assertIn("expect-failed", self.verdicts(self.NOTES.replace(old, new), most=64))

    def test_figures_where_nested_loops_list_thousands_of_boxes(self):
        code = """\
def run(x):
    starts, out = range(0, len(x), 2), torch.zeros_like(x)
    for top, left in [(a, b) for a in starts for b in starts]:
        out[top:top + 2, left:left + 2] = x[top:top + 2, left:left + 2]
    return out
"""
        self.assertEqual(self.verdicts(code, shape="[T, T]", most=256), set())
        self.assertEqual(self.json("report", "a.yaml")["layouts"][0]["sizes"], {"T": 256})

    def test_an_empty_last_piece_changes_the_order_of_a_join(self):
        """NumPy's result is row-major at multiples of 4, and column-major at the other sizes."""
        self.write(
            "a.yaml",
            "params: {T: {min: 5, max: 4000}}\ninput: {shape: [5, T], library: numpy}\n"
            "steps: |\n  x = np.concatenate([x.T[i : i + 4] * 2 for i in range(0, T + 1, 4)])\n"
            "expect: {contiguous: true}\n",
        )
        findings = self.json("check", "a.yaml", status=None)["layouts"][0]["findings"]
        self.assertEqual(
            [f["when"] for f in findings if f["rule"] == "expect-failed"], ["sometimes"]
        )
