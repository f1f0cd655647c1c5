"""Results made of pieces. Their bytes are held by their own tests, and by tests/torch/pieces.py."""

from toolchain import HERE, MULLION, BuildCase

ONE_PATTERN = """merged_patches on_a_canvas shifted_by_cat mirrored_by_cat listed_tiles five_crops
    with_a_token"""
REFUSED = {
    "x = torch.cat([x, torch.arange(80.0)[None].expand(3, -1)])": "neither from the input",
    "x = x.clone(); x.masked_fill_(torch.arange(80) < 3, 1)": "through a mask",
    "y = x.clone(); y.unfold(1, 2, 2)[..., 0] = 1; x = y": "more than slices",
    "y = x.clone(); y[:, 1:] = y[:, :-1]; x = y": "does not follow",
    "x = torch.cat([x[:, i:] for i in range(70)], 1)": "more than 64 pieces",
    "x = torch.cat([x, x.exp()])": "no C is generated for that function",
}


class Pieces(BuildCase):
    def test_pieces_that_form_a_pattern_get_the_kernel_of_a_chain(self):
        for name in [*ONE_PATTERN.split(), "crops_and_flips"]:
            layout = [HERE / "layouts" / "pieces.yaml", "--match", f"^{name}$"]
            plan = self.succeed(MULLION, "gen", *layout, "--explain")
            self.assertEqual("choose among pieces" in plan, name == "crops_and_flips", name)

    def test_what_is_not_followed_is_refused_at_its_line(self):
        for program, reason in REFUSED.items():
            spec = f"input: {{shape: [3, 80]}}\nsteps: |\n  {program}\n"
            (self.folder / "spec.yaml").write_text(spec)
            done = self.attempt(MULLION, "gen", "spec.yaml", "-o", "out")
            with self.subTest(program):
                self.assertEqual(done.returncode, 2)
                self.assertRegex(done.stderr, rf"spec.yaml:3:\d+: .*{reason}")

    def test_a_write_in_a_loop_of_free_length_is_refused(self):
        loop = "y = x.clone()\n  for i in range(T // 2):\n    y[2 * i] = x[i]\n  x = y"
        spec = f"params: {{T: {{min: 2, max: 99}}}}\ninput: {{shape: [T, 3]}}\nsteps: |\n  {loop}\n"
        (self.folder / "spec.yaml").write_text(spec)
        done = self.attempt(MULLION, "gen", "spec.yaml", "-o", "out")
        self.assertEqual(done.returncode, 2)
        self.assertIn("written in a loop", done.stderr)
