"""Help is about the code at hand, and names nothing that is then refused."""

import re

from harness import BAD_VIEW, Case


class Help(Case):
    def help_of(self, rule, spec, *words):
        self.write("a.yaml", spec)
        (layout,) = self.json("check", "a.yaml", *words, status=None)["layouts"]
        return next(each["help"] for each in layout["findings"] if each["rule"] == rule)

    def test_a_blowup_names_its_cause(self):
        head = "input: {shape: [1, 3, 2160, 3840], dtype: uint8}\nsteps: "
        cast = self.help_of("memory-blowup", head + "['F.pad(x, (0, 0, 0, 16))', x / 255]")
        self.assertIn("`div` casts uint8 to float32", cast)
        self.assertNotIn("window", cast)
        windows = self.help_of("memory-blowup", head + "['F.unfold(x, 3)']")
        self.assertRegex(windows, "^keep the windows")
        repeats = self.help_of("memory-blowup", head + "['expand(8, -1, -1, -1)', clone()]")
        self.assertNotRegex(repeats, "window|cast")
        self.assertNotIn("window", self.help_of("over-budget", f"budget: 30MB\n{head}[clone()]"))

    def test_a_copy_that_is_needed_elsewhere_is_to_be_kept(self):
        spec = "params: {N: [1, 2]}\ninput: {shape: [N, 8]}\nsteps: [t(), contiguous(), view(-1)]"
        self.assertRegex(
            self.help_of("redundant-copy", spec), "^keep it, since other allowed sizes"
        )
        self.assertRegex(self.help_of("redundant-copy", spec, "--set", "N=1"), "^keep it")
        self.assertEqual(self.help_of("redundant-copy", spec.replace("t(), ", "")), "leave it out")
        self.write("m.py", "def f(x):\n    return x.contiguous().view(-1, 2)\n")
        twice = "python: m.py\ninput: {shape: [4, 8]}\nsteps: ['f(f(x).t())']"
        self.assertRegex(self.help_of("redundant-copy", twice), "^keep it, since other calls")

    def test_each_way_to_keep_the_edge_works_in_a_spec(self):
        for head, dim in ("", 1), ("params: {F: 3}\n", 0):
            head += "input: {shape: [10, 20]}\nsteps:\n"
            step = f"  - unfold({dim}, 8, 8)\n"
            advice = self.help_of("dropped-edge", head + step)
            pad, window = re.fullmatch("pad first with (.*), or use (.*)", advice).groups()
            for steps in f"  - {pad}\n{step}", f"  - {window}\n":
                self.write("a.yaml", head + steps)
                self.assertNotIn("dropped-edge", self.rules("a.yaml"))

    def test_fix_is_not_offered_where_it_would_be_refused(self):
        self.write("a.yaml", "params: {N: [1, 2]}\n" + BAD_VIEW)
        for words in ("a.yaml", "--set", "N=2"), ("-",):
            options = {"input": BAD_VIEW.encode(), "status": 1}
            option = re.search(
                r"can be .* (--\w+)\.", self.mullion("check", *words, **options).stdout
            )
            self.assertIn("reshape(24)", self.mullion("check", *words, option[1], **options).stdout)

    def test_fit_counts_a_small_copy_that_the_configuration_makes_an_error(self):
        self.write("mullion.yaml", "rules: {hidden-copy: error}\n")
        self.write("a.yaml", "params: {N: [1, 2]}\ninput: {shape: [N, 8]}\nsteps: [t(), flatten()]")
        (answer,) = self.json("fit", "a.yaml")["layouts"]
        self.assertEqual((answer["largest"], answer["limited_by"]), (1, ["hidden-copy"]))
