"""mullion.yaml: where it is found, what it sets, and how a faulty one is refused."""

import random
import re
import resource

from harness import CALLER, CLEAN, DROPS, MODEL, NOTED, SANITIZED, Case, code_block, limit


class Configuration(Case):
    def test_the_nearest_one_upward_counts(self):
        self.write("mullion.yaml", "budget: 1 B\n")
        self.write("a/b/deep.yaml", CLEAN)
        self.write("c/mullion.yml", "# nothing is set\n")
        self.write("c/own.yaml", CLEAN)
        self.write("d/own.yaml", CLEAN + "budget: 1 KiB\n")
        self.assertEqual(
            self.rules("deep.yaml", cwd=self.folder / "a/b", status=1), ["over-budget"]
        )
        self.assertEqual(self.rules("c", "d"), [])
        self.assertEqual(self.rules("--shape", "4", "-e", "x[:]", status=1), ["over-budget"])

    def test_rules_are_regraded_or_off(self):
        self.write("a.yaml", NOTED)
        self.write("mullion.yaml", "rules: {non-contiguous: error}\n")
        self.assertEqual(
            self.json("check", "a.yaml", status=1)["layouts"][0]["findings"][0]["severity"], "error"
        )
        for off in ("off", "false", "'OFF'"):
            self.write("mullion.yaml", f"rules: {{non-contiguous: {off}}}\n")
            layout = self.json("check", "a.yaml")["layouts"][0]
            self.assertEqual(layout["findings"] + layout["waived"], [])

    def test_patterns_see_the_path_from_its_folder(self):
        self.write("p/mullion.yaml", "include: '^specs/'\nexclude: ['/old/', '_draft\\.']\n")
        for name in ("specs/kept", "specs/old/a", "specs/b_draft", "other/specs/c"):
            self.write(f"p/{name}.yaml", CLEAN)
        self.assertEqual(self.names("."), ["kept"])
        self.assertEqual(self.names(".", cwd=self.folder / "p/specs"), ["kept"])
        self.assertEqual(self.names("p/specs/old/a.yaml"), ["a"])

    def test_rules_are_waived_by_file(self):
        self.write("mullion.yaml", "waive:\n  - {files: '^legacy/', rules: [dropped-edge]}\n")
        self.write("legacy/a.yaml", DROPS)
        self.write("new/b.yaml", DROPS)
        old, new = self.json("check", ".", status=1)["layouts"]
        self.assertEqual((len(old["findings"]), len(old["waived"])), (0, 1))
        self.assertEqual((len(new["findings"]), len(new["waived"])), (1, 0))

    def test_rules_are_waived_by_the_python_file_that_a_finding_shows(self):
        self.write("specs/a.yaml", CALLER.replace("model.py", "../src/model.py"))
        self.write("src/model.py", MODEL)
        self.write("mullion.yaml", "waive: [{files: '^src/model\\.py$', rules: dropped-edge}]")
        self.assertEqual(len(self.json("check", ".")["layouts"][0]["waived"]), 1)
        self.mullion("check", "a.yaml", cwd=self.folder / "specs")
        self.write("mullion.yaml", "waive: [{files: '^model', rules: dropped-edge}]")
        self.mullion("check", ".", status=1)

    def test_a_glob_is_refused_with_a_pattern_that_works(self):
        self.write("ok.yaml", CLEAN)
        self.write("specs/vit_base.yaml", DROPS)
        for glob in ("specs/vit_*.yaml", "vit_b?s?.yaml", "./specs", "spe*/vit_base.yaml"):
            self.write("mullion.yaml", f"include: ['ok.yaml', '{glob}']")
            message = self.refusal("check", ".")
            self.assertIn(f"`{glob}` is a glob", message)
            pattern = re.search("help: write (.*)", message)[1]
            self.write("mullion.yaml", f"include: ['ok.yaml', {pattern}]")
            self.assertEqual(self.names(".", status=1), ["ok", "vit_base"])

    def test_an_include_that_matches_nothing_must_leave_no_spec_out(self):
        self.write("mullion.yaml", "include: ['^ok/', '^spces/']")
        self.write("ok/a.yaml", CLEAN)
        self.write("compose.yaml", "services: {}")
        self.mullion("check", ".")
        self.write("specs/b.yaml", DROPS)
        self.assertRegex(self.refusal("check", "."), "`.spces/` matches no file.*specs/b.yaml")
        self.mullion("check", "ok")

    def test_two_in_a_folder_are_refused(self):
        for name, text in {"a.yaml": CLEAN, "mullion.yaml": "", "mullion.yml": ""}.items():
            self.write(name, text)
        self.assertIn("two configurations", self.refusal("check", "a.yaml"))

    def test_patterns_match_as_regular_expressions_do(self):
        rng = random.Random(0)
        atoms = ["a", "b", "ab", "c", "a?", "b+", "c{0,2}", "(a|cc)", "(?:bc)?", "[ab]", "[]c]"]
        atoms += ["\\w", "|^a", "\\x61", "(?i:A)"]
        names = sorted({"".join(rng.choices("abc", k=rng.randint(1, 6))) for _ in range(40)})
        for name in names:
            self.write(f"{name}.yaml", CLEAN)
        self.write("z.yml", CLEAN)
        for _ in range(40):
            patterns = [f"^{''.join(rng.choices(atoms, k=4))}\\.yaml" for _ in range(3)]
            self.write("mullion.yaml", "exclude:\n" + "".join(f"- '{p}'\n" for p in patterns))
            kept = [n for n in names if not any(re.search(p, f"{n}.yaml") for p in patterns)]
            self.assertEqual(self.names("z.yml", "."), ["z", *kept], patterns)

    def test_the_documented_example_is_usable(self):
        self.write("mullion.yaml", code_block("reference/configuration.md", "yaml", "waive:"))
        self.write("specs/a.yaml", CLEAN)
        self.assertEqual(self.names("."), ["a"])

    def test_faults_are_named_with_their_place(self):
        self.write("a.yaml", CLEAN)
        faults = {
            "rules: {gapp: off}": "1:9: ",
            "rules: {gap: eror}": "1:14: `gap` needs default, off, note, warning or error",
            "rules: [gap]": "1:8: `rules` needs rules with levels",
            "rules: {view-fails: off}": "1:9: `view-fails` means that PyTorch would raise",
            "waive: [{files: a, rules: [view-fails]}]": "1:28: `view-fails` means",
            "waive: [{files: a, rules: [[gap]]}]": "1:28: `rules` needs text",
            "waive: [{files: a}]": "1:10: `waive` has no `rules`",
            "exclude: '*.yaml'": "1:10: the pattern `*.yaml` is faulty",
            "exclude: '('": "1:10: the pattern `(` is faulty",
            "include: specs/*.yaml": "1:10: `specs/*.yaml` is a glob",
            f"exclude: {'a' * 5000}": "1:10: a pattern is longer",
            f"exclude: [{'a, ' * 10001}]": "1:30011: a configuration may have 10000 patterns",
            "budget: 1\n---\nbudget: 2": "2:1: a configuration is one YAML document",
            "\tbudget: 1": "1:1: a tab",
            CLEAN: "2:1: this is a layout",
        }
        for text, message in faults.items():
            self.write("mullion.yaml", text)
            self.assertIn(f"mullion.yaml:{message}", self.refusal("check", "a.yaml"))

    def test_a_runaway_pattern_is_an_error(self):
        self.write(f"{'a' * 60}.yaml", CLEAN)
        for text in ("include: '%s'", "exclude: '%s'", "waive: [{files: '%s', rules: gap}]"):
            self.write("mullion.yaml", text % "^(a|aa)+$")
            self.assertRegex(self.refusal("check", "."), r"mullion.yaml:1:\d+: .* runs away")

    def test_patterns_share_their_limits(self):
        def waivers(pattern, count):
            return (
                f"x-a: &a [{', '.join([pattern] * 30)}]\nwaive:\n"
                + "- {files: *a, rules: gap}\n" * count
            )

        self.write(f"{'a' * 20}.yaml", CLEAN)
        self.write("mullion.yaml", waivers("'^(a|aa)+[bc]'", 1))
        self.mullion("check", ".")
        self.write("mullion.yaml", waivers("'^(a|aa)+[bc]'", 300))
        self.assertIn("runs away", self.refusal("check", "."))
        self.write("mullion.yaml", waivers("'^old/.*_draft'", 100))
        self.mullion("check", ".")
        self.write("mullion.yaml", waivers("'(ab){4000}'", 1000))
        cap = None if SANITIZED else limit(resource.RLIMIT_AS, 256 << 20)
        self.assertIn("compile to 16 MiB", self.refusal("check", ".", preexec_fn=cap))

    def test_many_sound_patterns_serve_a_long_path(self):
        self.write("some_long_folder_name/" * 7 + "a_test_case.yaml", CLEAN)
        for pattern in (r".*_.*_(old|v%d)\.yaml", r"^(.*/)?[a-z_]*(x|y%d)\.ya?ml$"):
            lines = "".join(f"- '{pattern % i}'\n" for i in range(1000))
            self.write("mullion.yaml", f"exclude:\n{lines}")
            self.assertEqual(self.names("."), ["a_test_case"])

    def test_one_that_is_named_replaces_the_nearest(self):
        self.write("mullion.yaml", "rules: {dropped-edge: note}\n")
        self.write("strict/mullion.yaml", "rules: {dropped-edge: error}\n")
        for name in ("lax/a.yaml", "strict/a.yaml"):
            self.write(name, DROPS)
        self.mullion("check", "lax", "mullion.yaml")
        self.mullion("check", "strict", "--fail-on", "error", status=1)
        self.mullion("check", "strict", "--config", "mullion.yaml")
        self.mullion("check", "-", input=DROPS.encode())

    def test_a_broken_one_is_reported_once(self):
        self.write("mullion.yaml", "budgte: 1\n")
        self.write("a.yaml", CLEAN)
        self.write("b.yaml", CLEAN)
        self.assertEqual(self.refusal("check", ".").count("mullion.yaml:1:1"), 1)
