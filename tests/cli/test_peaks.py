"""What keeps a tensor alive, and what a report says of the tensors at the peak."""

import textwrap

from harness import Case

SIZE = 4000  # bytes of the input, and of each copy of it


class Peaks(Case):
    def memory(self, code, head=""):
        steps = textwrap.indent(code, "  ")
        self.write("a.yaml", f"{head}input: {{shape: [1000]}}\nsteps: |\n{steps}\n")
        return self.json("report", "a.yaml")["layouts"][0]["memory"]

    def copies_alive(self, keeper):
        code = f"def keep(y):\n  return {keeper}\nkept = keep(x.clone())\nx = x.clone()"
        return self.memory(code)["peak_bytes"] // SIZE - 1

    def test_a_tensor_lives_as_long_as_anything_leads_to_it(self):
        self.assertEqual(self.copies_alive("y.shape"), 1)
        for keeper in ("y.view", "lambda: y", "lambda z=y: 0", "iter([y])", "(1 for _ in y[:2])"):
            self.assertEqual(self.copies_alive(keeper), 2, keeper)

    def test_only_what_the_peak_does_not_read_is_called_unused(self):
        memory = self.memory("idle = x.clone()\ny = x.clone()\nx = y.repeat(3)")
        tensors = {t.get("variable"): "unused_after" in t for t in memory["at_peak"]["tensors"]}
        self.assertEqual((tensors["idle"], tensors["y"]), (True, False))

    def test_the_overhead_is_not_counted_as_input(self):
        self.memory("idle = x.clone()\nx = x.repeat(3)", head="overhead: 1 MiB\n")
        self.assertRegex(self.mullion("report", "a.yaml").stdout, r"\(the input\) +3\.91 KiB")
