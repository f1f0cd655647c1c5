"""Further inputs, and the bytes that the code does not show."""

from harness import Case

HEAD = "input: {shape: [4, 8]}\ntensors:\n  gain: {shape: [8], dtype: float64}\n"


class FurtherInputs(Case):
    def layout(self, spec, *words, status=0):
        self.write("a.yaml", spec)
        return self.json("check", "a.yaml", *words, status=status)["layouts"][0]

    def test_they_are_bound_by_name_and_live_throughout(self):
        for steps in ("steps: [x * gain]\n", "steps: |\n  x = x * self.gain\n  del gain\n"):
            layout = self.layout(HEAD + steps + "expect:\n  shape: [4, len(gain)]\n")
            self.assertEqual(layout["result"]["dtype"], "float64")
            self.assertEqual(layout["memory"]["peak_bytes"], 128 + 64 + 256)

    def test_they_take_the_keys_of_the_input_and_free_sizes(self):
        layout = self.layout(
            "params: {K: {min: 2, max: 9}}\ninput: {shape: [4, 8]}\n"
            "tensors:\n  mask: {shape: [4, K], layout: column_major, axes: hw}\n"
            "steps: |\n  x = x + mask\n",
            status=1,
        )
        self.assertEqual(
            [(f["rule"], f["condition"]) for f in layout["findings"] if f["severity"] == "error"],
            [("invalid-step", "K != 8")],
        )

    def test_same_as_sees_them(self):
        spec = (
            HEAD + "steps: |\n  x = gain.flip(0).flip(0)\nexpect:\n  same_as: |\n    x = gain%s\n"
        )
        self.assertEqual(self.layout(spec % "")["findings"], [])
        findings = self.layout(spec % ".flip(0)", status=1)["findings"]
        self.assertEqual([f["rule"] for f in findings], ["expect-failed"])

    def test_a_name_that_is_taken_is_refused(self):
        for name, message in (("x", "cannot name a tensor"), ("k", "names a parameter already")):
            self.write(
                "a.yaml",
                f"params: {{k: 2}}\ninput: {{shape: [4]}}\ntensors:\n  {name}: {{shape: [4]}}\n"
                "steps: [clone]\n",
            )
            self.assertRegex(self.refusal("check", "a.yaml"), f"a.yaml:4:3: .*{message}")

    def test_gen_refuses_a_result_that_reads_one(self):
        for steps in ("x = x * gain", "x = gain.flip(0)"):
            self.write("a.yaml", f"{HEAD}steps: |\n  {steps}\n")
            self.assertIn("the result reads `gain`", self.refusal("gen", "a.yaml", "-o", "out"))
        self.write("a.yaml", HEAD + "steps: |\n  x = x.flip(0)[:, : len(gain)]\n")
        self.mullion("gen", "a.yaml", "-o", "out")

    def test_a_workspace_is_live_only_in_its_step(self):
        for workspace, size in (("'1 KiB'", 1024), ("3 * x.nbytes", 384), ("1e3", 1000)):
            steps = f"steps: |\n  x = opaque(x, workspace={workspace})\n  x = x.clone()\n"
            layout = self.layout("input: {shape: [4, 8]}\n" + steps)
            self.assertEqual(layout["memory"]["peak_bytes"], 256 + size)
        self.write("a.yaml", "input: {shape: [4]}\nsteps: [opaque(workspace='much')]\n")
        self.assertIn("a number of bytes", self.refusal("check", "a.yaml"))

    def test_overhead_is_always_live(self):
        spec = "input: {shape: [256]}\noverhead: 1 MiB\nsteps: [clone]\n"
        self.assertEqual(self.layout(spec)["memory"]["peak_bytes"], (1 << 20) + 2048)
        first = self.layout(spec, "--budget", "1MiB", status=1)["findings"][0]
        self.assertEqual((first["rule"], first["step"]), ("over-budget", 0))
        self.assertIn("the input and the overhead", first["message"])
