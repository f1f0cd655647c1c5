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


class SharedFiles(Case):
    def setUp(self):
        super().setUp()
        self.write("m.py", f"def frames(x):\n    return x.unfold(-1, 400, 160)  {ALLOW}\n")

    def spec(self, length, path="m.py"):
        head = f"python: {path}\nallow: [non-contiguous]\n"
        return head + f"input: {{shape: [1, {length}]}}\nsteps: [frames(x)]\n"

    def test_a_waiver_that_any_layout_of_the_run_uses_is_not_unused(self):
        self.write("train.yaml", self.spec(16080))
        self.write("sub/serve.yaml", self.spec(16000, "../m.py"))
        self.assertEqual(self.rules("train.yaml", "sub"), [])
        self.assertEqual(self.rules("sub", "train.yaml"), [])
        self.assertEqual(self.rules(".", "--match", "train"), [])
        self.assertEqual(self.rules("-", "sub", input=self.spec(16080).encode()), [])
        alone = self.mullion("check", "train.yaml", status=1).stdout
        self.assertIn("unless a spec that is not in this run needs it", alone)

    def test_so_it_is_in_one_file(self):
        specs = f"name: a\n{self.spec(16080)}---\nname: b\n{self.spec(16000)}"
        self.assertEqual(self.rules("-", input=specs.encode()), [])

    def test_sizes_that_set_hides_may_need_it(self):
        self.write("a.yaml", self.spec(16080))
        self.write("b.yaml", "params: {T: [16000, 16080]}\n" + self.spec("T"))
        self.assertEqual(self.rules(".", "--set", "T=16080"), [])

    def test_one_that_none_uses_is_reported_once(self):
        self.write("a.yaml", self.spec(16080))
        self.write("b.yaml", self.spec(560))
        self.write("c.yaml", self.spec("nonsense"))
        done = self.mullion("check", ".", status=2)
        self.assertEqual(
            (done.stdout.count("[unused-allow]"), done.stderr.count("c.yaml:")), (1, 1)
        )
        self.assertEqual(self.rules(".", status=2), ["unused-allow"] * 2)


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
