"""Branches on a free size share a kernel only if they move the same elements."""

# ruff: noqa: E501
import array
import textwrap

from toolchain import BuildCase, Layout

WRITTEN = "y = x.clone(); y[:, {}] = {}; x = y"
LOOP = "x = torch.cat([x[:, {}] for i in range(T - {})], 1)"
RESIZE = "x = F.interpolate(x[None], 5, mode='{}')[0]"
# The two of each pair differ in one detail, and give the same shape.
PAIRS = [
    ("x = x.roll(1, 1)", "x = x.roll(2, 1)"),
    ("x = x[:, [0, 2, 1]]", "x = x[:, [1, 2, 0]]"),
    ("x = F.pad(x, (1, 1), mode='reflect')", "x = F.pad(x, (1, 1), mode='replicate')"),
    ("x = x.unfold(1, 2, 2)[:, :2]", "x = x.unfold(1, 2, 3)[:, :2]"),
    ("x = x * 2", "x = x + 2"),
    ("x = x - 2", "x = 2 - x"),
    ("x = x * torch.tensor([[1.0], [2.0]])", "x = x * torch.tensor([[1.0], [3.0]])"),
    ("x = x * torch.tensor([[1.0], [2.0]])", "x = x * 2"),
    (RESIZE.format("nearest"), RESIZE.format("nearest-exact")),
    ("x = x.unfold(1, 2, 2).sum(2) * 1", "x = x.unfold(1, 2, 2).mean(2) * 1"),
    (WRITTEN.format(":2", 1), WRITTEN.format(":2", 2)),
    (WRITTEN.format(":2", 1), WRITTEN.format("1:3", 1)),
    (WRITTEN.format(":2", "x[:, 1:3]"), WRITTEN.format(":2", "x[:, 2:4]")),
    ("y = x.clone(); z = y[:, 1:]; z[:] = 0; x = y", "y = x.clone(); z = y.clone(); z[:] = 0; x = y"),
    ("a, b = x[:, :2], x[:, 2:]; x = torch.cat([a, b, a], 1)", "a, b = x[:, :2], x[:, 2:]; x = torch.cat([b, a, a], 1)"),
    ("x = torch.cat([x, x], 1)", "x = torch.cat([x, x.flip(1)], 1)"),
    ("x = torch.stack([x, x * 2]).view(4, -1)", "x = torch.cat([x, x * 2], 1).view(4, -1)"),
    (LOOP.format("i:i + 2", 2), LOOP.format("i + 1:i + 3", 2)),
]  # fmt: skip


def spec_of(name, odd, even):
    code = f"if T % 2:\n  {odd}\nelse:\n  {even}" if even else odd
    head = f"name: {name}\nparams: {{T: {{min: 6, max: 999}}}}\ninput: {{shape: [2, T]}}"
    return f"{head}\nsteps: |\n{textwrap.indent(code, '  ')}"


class Variants(BuildCase):
    def test_each_size_gets_its_own_branch(self):
        specs = []
        for n, (odd, even) in enumerate(PAIRS):
            specs += [spec_of(f"odd{n}", odd, None), spec_of(f"even{n}", even, None)]
            specs += [spec_of(f"both{n}", odd, even)]
        self.generate(*specs, options=["--small", "--only", "gather"])
        library = self.load()
        for n, pair in enumerate(PAIRS):
            for length, own, other in ((9, "odd", "even"), (8, "even", "odd")):
                source = array.array("f", range(3, 3 + 2 * length))
                both, wanted, unwanted = (
                    Layout(library, f"{name}{n}", length).gather(source)
                    for name in ("both", own, other)
                )
                self.assertEqual(both, wanted, pair)
                self.assertNotEqual(both, unwanted, pair)

    def test_branches_that_agree_give_the_code_of_one(self):
        for into in ("one", "two"):
            specs = [
                spec_of(f"p{n}", odd, odd if into == "two" else None)
                for n, (odd, _) in enumerate(PAIRS)
            ]
            self.generate(*specs, options=["--small", "--only", "gather"], into=into)
        for n, (odd, _) in enumerate(PAIRS[:-1]):  # two loops have different indices
            one, two = ((self.folder / into / f"p{n}.c").read_text() for into in ("one", "two"))
            self.assertEqual(one.count("for ("), two.count("for ("), odd)
