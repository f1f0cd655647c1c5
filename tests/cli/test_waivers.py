"""`# mullion: allow` comments, and what else must not give a false warning."""

from harness import Case

CALLER = "python: m.py\ninput: {shape: [2, 20, 20]}\nallow: [non-contiguous]\nsteps: [f(x)]\n"
ALLOW = "# mullion: allow dropped-edge"


class Scopes(Case):
    def findings(self, *lines):
        self.write("m.py", "def f(x):\n" + "".join(f"    {line}\n" for line in lines))
        self.write("a.yaml", CALLER)
        return self.rules("a.yaml", status=None)

    def test_a_comment_above_a_statement_covers_all_its_lines(self):
        chain = "y = (", "    x.float()", "    .unfold(1, 8, 8)", ")", "return y"
        self.assertEqual(self.findings(*chain), ["dropped-edge"])
        self.assertEqual(self.findings(ALLOW, *chain), [])
        self.assertEqual(self.findings(ALLOW, "# since the tail is silence", "", *chain), [])

    def test_it_covers_no_later_statement(self):
        lines = ALLOW, "y = (", "    x.unfold(1, 8, 8)", ")", "return y.unfold(2, 8, 8)"
        self.assertEqual(self.findings(*lines), ["dropped-edge"])
        lines = ALLOW, "if x.ndim == 3:", "    return x.unfold(2, 8, 8)"
        self.assertEqual(self.findings(*lines), ["unused-allow", "dropped-edge"])

    def test_a_comment_after_a_bracket_covers_the_statement(self):
        self.assertEqual(self.findings(f"return (  {ALLOW}", "    x.unfold(1, 8, 8)", ")"), [])
        self.assertEqual(self.findings("return (", "    x.unfold(1, 8, 8)", f")  {ALLOW}"), [])

    def test_a_comment_in_a_chain_covers_one_line(self):
        first, second = "return (x.unfold(1, 8, 8)", "    .unfold(2, 8, 8))"
        self.assertEqual(self.findings(f"{first}  {ALLOW}", second), ["dropped-edge"])
        self.assertEqual(self.findings(first, ALLOW, second), ["dropped-edge"])


class OpaqueCalls(Case):
    def test_one_on_a_line_of_its_own_discards_nothing(self):
        self.write(
            "m.py", "from checks import validate\ndef f(x):\n    validate(x)\n    return x\n"
        )
        self.write("a.yaml", "python: m.py\nopaque: [validate]\ninput: {shape: [4]}\nsteps: [f(x)]")
        self.assertEqual(self.rules("a.yaml"), [])

    def check_argument(self, mask, argument, status):
        self.write(
            "m.py",
            "import torch\nclass Block:\n"
            f"    def mask(self, n): return {mask}\n"
            f"    def forward(self, x): return self.attn(x, mask={argument})\n",
        )
        steps = "steps: ['Block.forward(self, x)']"
        self.write("a.yaml", "python: m.py\nopaque: [attn]\ninput: {shape: [1, 16, 8]}\n" + steps)
        return self.mullion("check", "a.yaml", status=status).stdout

    def test_a_mask_that_is_made_from_sizes_needs_no_value(self):
        for mask in "torch.zeros(n, n)", "torch.special.erfinv(n)":
            said = self.check_argument(mask, "self.mask(x.shape[1]).to(x.device)", 0)
            self.assertIn("no findings", said)

    def test_an_argument_is_still_checked(self):
        self.assertIn("invalid-step", self.check_argument("1 // 0", "self.mask(x.size(1))", 1))
        self.check_argument("torch.special.mystery(n).unfold(1, 3, 3)", "self.mask(x)", 2)
