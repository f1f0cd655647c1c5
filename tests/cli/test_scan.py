"""`mullion scan`, and `init` on the same inference."""

import itertools
import json
import re
import shutil
import unittest

from harness import ROOT, Case

WINDOWS = (ROOT / "tests/cli/scanned/windows.py").read_text()
TILERS = (ROOT / "tests/cli/scanned/tilers.py").read_text()
SWAPPED = WINDOWS.replace(
    "1, 3, 2, 4, 5).contiguous().view(n, H", "3, 1, 2, 4, 5).contiguous().view(n, H"
)
PAIR = WINDOWS[: WINDOWS.index("def padded_partition")]
BROKEN_PAIR = SWAPPED[: SWAPPED.index("def padded_partition")]


class Scan(Case):
    def scan(self, code, *words, status=0):
        self.write("m.py", code)
        return self.json("scan", "m.py", *words, status=status)

    def functions(self, code, *words):
        return {f["name"]: f for f in self.scan(code, *words)["functions"]}

    def found(self, code, *words):
        findings = self.scan(code, *words, status=1)["findings"]
        return [(finding["rule"], finding["function"]) for finding in findings]

    def files(self, *paths, status=0):
        functions = self.json("scan", *paths, status=status)["functions"]
        return sorted({function["file"] for function in functions})


class WorkingCode(Scan):
    def test_it_is_checked_and_quiet(self):
        functions = self.functions(WINDOWS)
        self.assertEqual({f["status"] for f in functions.values()}, {"checked"})
        self.assertEqual(len(functions), 15)
        self.assertNotIn("split_heads", functions)
        self.assertEqual(
            {name: f["inverse_of"] for name, f in functions.items() if "inverse_of" in f},
            {
                "window_reverse": "window_partition",
                "padded_unpartition": "padded_partition",
                "volume_reverse": "volume_partition",
                "windows2image": "image2windows",
                "Autoencoder.unpatchify": "Autoencoder.patchify",
                "Pipeline._unpack": "Pipeline._pack",
            },
        )
        self.assertEqual([name for name, f in functions.items() if "lines" in f], ["decode"])

    def test_the_accepted_sizes_follow_constants_and_settings(self):
        functions = self.functions(WINDOWS, "--set", "size=7")
        self.assertEqual(functions["cut_squares"]["accepts"], "h % 5 == 0 and w % 5 == 0")
        self.assertIn("height % 7 == 0", functions["window_partition"]["accepts"])
        self.assertEqual(functions["padded_unpartition"]["accepts"], "True")
        self.assertIn("no function has", self.refusal("scan", "m.py", "--set", "nothing=1"))

    def test_a_size_comes_from_a_call_site(self):
        functions = self.functions(PAIR + "def use(x):\n    return window_partition(x, 6)\n")
        self.assertIn("height % 6 == 0", functions["window_partition"]["accepts"])

    def test_a_model_may_reorder_the_features_of_its_tokens(self):
        code = (
            "class Net(nn.Module):\n"
            "    def patchify(self, x):\n"
            "        B, C, H, W = x.shape\n"
            "        x = x.view(B, C, H // self.p, self.p, W // self.p, self.p)\n"
            "        return x.permute(0, 2, 4, 1, 3, 5).flatten(3).flatten(1, 2)\n"
            "    def unpatchify(self, x, H, W):\n"
            "        x = x.view(len(x), H // self.p, W // self.p, self.p, self.p, -1)\n"
            "        return x.permute(0, 5, 1, 3, 2, 4).reshape(len(x), -1, H, W)\n"
        )
        model = code + "    def forward(self, x):\n"
        model += "        return self.unpatchify(self.layers(self.patchify(x)), *x.shape[2:])\n"
        self.assertEqual(self.scan(model)["findings"], [])
        for faulty in (code, model.replace("5, 1, 3, 2, 4", "5, 3, 1, 2, 4")):
            self.assertIn(("expect-failed", "Net.unpatchify"), self.found(faulty))

    def test_functions_are_paired_by_their_caller_too(self):
        code = PAIR.replace("window_partition", "cut").replace("window_reverse", "put_together")
        code += "def use(x, f):\n    return put_together(f(cut(x, 4)), 4, *x.shape[1:3])\n"
        self.assertEqual(self.functions(code)["put_together"]["inverse_of"], "cut")

    def test_settings_in_a_dict_and_a_layer_that_returns_a_tuple(self):
        code = (
            "class A:\n    def cut(self, x):\n        x, state = self.encoder(x)\n"
            "        return x.unfold(2, self.opt['tiles']['size'], self.opt['hop'])\n"
        )
        self.assertNotIn("lines", self.functions(code)["A.cut"])
        self.assertIn("dict(size=size)", self.mullion("init", "m.py::cut", "-o", "-").stdout)

    def test_a_function_that_needs_its_caller(self):
        code = (
            "def cut(x, plan):\n    return x.unfold(*plan[0][0]).unfold(*plan[0][1])\n"
            "def use(x):\n    return cut(x, [[(2, 4, 4), (3, 4, 4)]])\n"
        )
        self.assertEqual(self.functions(code)["cut"]["from"], "use")

    def test_what_would_rest_on_a_guess_is_not_reported(self):
        for body in (
            "return x.unfold(-1, 400, 160)",
            "return x.unfold(1, size, step).unfold(2, size, step)",
            "return x.unfold(2, 64, 1).unfold(3, 64, 1).contiguous()",
            "return x.permute(0, 2, 1).view(len(x), -1).unfold(1, size, step)",
            "B, C, H, W = x.shape; "
            "return x.view(B, H // 4, 4, W // 4, 4, 1).permute(0, 1, 3, 2, 4, 5)",
        ):
            with self.subTest(body):
                self.assertEqual(self.scan(f"def f(x, size, step):\n    {body}\n")["findings"], [])

    def test_a_skipped_function_has_its_reason(self):
        code = "def tile_all(items, tile):\n    for i in range(9):\n"
        code += "        raise ValueError(items[i : i + tile])\n"
        skipped = self.functions(code + PAIR)["tile_all"]
        self.assertEqual(skipped["status"], "skipped")
        self.assertIn("line 3: ", skipped["reason"])
        text = self.mullion("scan", "m.py").stdout
        self.assertIn("m.py:1: skipped tile_all: line 3: ", text)
        self.assertRegex(
            text, r"Scanned 1 file: \d functions checked.*\d skipped, 1 round trip proved"
        )


class Faults(Scan):
    def test_any_two_axes_swapped_in_a_reverse(self):
        for mark, name in {
            "plain": "window_reverse",
            "padded": "padded_unpartition",
            "volume": "volume_reverse",
            "channels last": "windows2image",
            "tokens": "Autoencoder.unpatchify",
            "counts": "Pipeline._unpack",
        }.items():
            axes = re.search(rf"permute\(([\d, ]+)\).*# {mark}", WINDOWS)
            order = axes[1].split(", ")
            for i, k in list(itertools.combinations(range(1, len(order)), 2))[::3]:
                swapped = list(order)
                swapped[i], swapped[k] = order[k], order[i]
                code = WINDOWS[: axes.start(1)] + ", ".join(swapped) + WINDOWS[axes.end(1) :]
                with self.subTest(name=name, order=swapped):
                    self.assertEqual(self.found(code, "--match", name), [("expect-failed", name)])

    def test_a_crop_that_needs_both_sides_padded(self):
        code = WINDOWS.replace("rows > H or columns > W", "rows > H and columns > W")
        (finding,) = self.scan(code, status=1)["findings"]
        self.assertEqual((finding["rule"], finding["when"]), ("expect-failed", "sometimes"))

    def test_a_step_that_raises_whatever_the_sizes(self):
        for old, new, rule in [
            (".contiguous().view(-1, size", ".view(-1, size", "view-fails"),
            ("2, 4, 5).contiguous().view(-1", "2, 4).contiguous().view(-1", "invalid-step"),
        ]:
            self.assertEqual(self.found(PAIR.replace(old, new)), [(rule, "window_partition")])

    def test_a_float_for_a_size_in_a_branch_that_defaults_avoid(self):
        code = (
            "def patchify(x, patch=None, patch_t=None):\n"
            "    if patch is not None and patch_t is not None:\n"
            "        B, C, T, M = x.shape\n"
            "        x = x.reshape(B, C, T / patch_t, patch_t, M / patch, patch)\n"
            "        return x.permute(0, 2, 4, 1, 3, 5)\n"
            "    return x\n"
        )
        self.assertEqual(self.found(code), [("invalid-step", "patchify")])
        self.assertEqual(self.scan(code.replace("/", "//"))["findings"], [])

    def test_a_block_that_does_not_undo_its_shift(self):
        block = (
            "class Block(nn.Module):\n"
            "    def __init__(self, size=7, shift=0):\n"
            "        super().__init__()\n"
            "        self.size, self.shift = size, shift\n"
            "    def forward(self, x):\n"
            "        B, H, W, C = x.shape\n"
            "        y = window_partition(x.roll((-self.shift,) * 2, (1, 2)), self.size)\n"
            "        y = window_reverse(self.attention(y), self.size, H, W)\n"
            "        return x + y.roll((self.shift,) * 2, (1, 2))\n"
        )
        self.assertEqual(self.functions(PAIR + block)["Block.forward"]["status"], "checked")
        broken = PAIR + block.replace("y.roll((self", "y.roll((-self")
        self.assertEqual(self.found(broken), [("misaligned-residual", "Block.forward")])

    def test_a_missing_permute(self):
        code = PAIR.replace(
            "grid.permute(0, 1, 3, 2, 4, 5).contiguous().view(-1",
            "grid.permute(0, 1, 2, 3, 4, 5).reshape(-1",
        )
        self.assertIn(("scrambled-axes", "window_partition"), self.found(code))

    def test_a_finding_in_a_fragment_points_into_the_file(self):
        code = WINDOWS.replace(
            "x = x.permute(0, 5, 1, 3, 2, 4)\n", "x = x.permute(0, 5, 1, 3, 2)\n"
        )
        code = code.replace("x.reshape(-1, 3, rows * p", "x.view(-1, 3, rows * p").replace(
            "1, 3, 2)\n", "1, 3, 2, 4)\n"
        )
        (finding,) = self.scan(code, status=1)["findings"]
        line = code.splitlines()[finding["line"] - 1]
        self.assertEqual(
            (finding["rule"], line[finding["column"] - 1 :][:5]), ("view-fails", "view(")
        )

    def test_waivers_and_the_configuration(self):
        self.assertEqual(
            self.scan(BROKEN_PAIR.replace("# plain", "# mullion: allow expect-failed"))[
                "waived_count"
            ],
            1,
        )
        self.scan(BROKEN_PAIR, "--ignore", "expect-failed")
        self.scan(BROKEN_PAIR, "--fail-on", "never")
        for config in (
            "waive: [{files: m.py, rules: expect-failed}]",
            "rules: {expect-failed: note}",
        ):
            self.write("mullion.yaml", config)
            self.scan(BROKEN_PAIR)

    def test_every_format_points_at_the_code_alone(self):
        self.write("m.py", BROKEN_PAIR)
        for form in ("text", "concise", "json", "github", "sarif", "gitlab", "junit"):
            shown = self.mullion("scan", ".", "--format", form, status=1).stdout
            self.assertIn("`window_reverse` does not undo `window_partition`", shown)
            self.assertIn("m.py", shown)
            self.assertNotIn("inferred", shown)


class Files(Scan):
    def test_environments_and_what_is_excluded_are_left_out(self):
        for name in (
            "a.py",
            "env/b.py",
            "conda/c.py",
            ".tox/d.py",
            "old/e.py",
            "lib/site-packages/f.py",
        ):
            self.write(name, PAIR)
        self.write("env/pyvenv.cfg", "")
        self.write("conda/conda-meta/history", "")
        self.write("mullion.yaml", "include: '^specs/'\nexclude: '^old/'")
        self.assertEqual(self.files("."), ["a.py"])
        self.assertEqual(self.files("old/e.py"), ["old/e.py"])

    @unittest.skipUnless(shutil.which("git"), "needs git")
    def test_what_git_ignores_is_left_out(self):
        for name in ("a.py", "out/b.py", "src/c_gen.py", "src/d.py", "src/kept_gen.py"):
            self.write(name, PAIR)
        self.write(".gitignore", "out/\n*_gen.py\n")
        self.assertEqual(len(self.files(".")), 5)
        self.run_program("sh", "-c", "git init -q && git add -f src/kept_gen.py")
        self.assertEqual(self.files("."), ["a.py", "src/d.py", "src/kept_gen.py"])
        self.assertEqual(self.files("src/", "out"), ["out/b.py", "src/d.py", "src/kept_gen.py"])

    def test_a_bad_file_or_a_runaway_stops_no_other(self):
        self.write("a.py", "def broken(:\n")
        self.write("b.py", b"\xff\x00\xfe")
        self.write(
            "c.py", "def tile(x, size):\n    while True:\n        y = x[:, size : size + 1]\n"
        )
        self.write("d.py", BROKEN_PAIR)
        report = self.json("scan", ".", status=2)
        self.assertEqual([error["file"] for error in report["errors"]], ["a.py", "b.py"])
        self.assertEqual(
            [f["status"] for f in report["functions"]], ["skipped", "checked", "checked"]
        )
        self.assertEqual([finding["file"] for finding in report["findings"]], ["d.py"])

    def test_no_python_is_a_failure_and_no_window_code_is_none(self):
        self.assertIn("no Python file", self.refusal("scan", "."))
        self.assertIn("No such file", self.refusal("scan", "gone.py"))
        self.assertEqual(self.scan("x = 1\n")["functions"], [])


class Baseline(Scan):
    def test_it_lasts_when_lines_move_and_fails_on_new_findings(self):
        self.write("src/a b.py", BROKEN_PAIR)
        self.mullion("scan", ".", "--write-baseline", "known")
        self.write(
            "src/a b.py", "import os\n\n\n" + BROKEN_PAIR.replace("(n, H, W, -1)", "(n,H,W,-1)")
        )
        self.write("known", self.read("known").replace("\n", "\r\n"))
        self.assertIn(
            "(1 in the baseline)", self.mullion("scan", ".", "--baseline", "known").stdout
        )
        self.mullion("scan", ".", "--baseline", "../known", cwd=self.folder / "src")
        self.write("src/new.py", BROKEN_PAIR)
        report = self.json("scan", ".", "--baseline", "known", status=1)
        self.assertEqual([finding["file"] for finding in report["findings"]], ["src/new.py"])

    def test_another_file_is_neither_read_nor_replaced(self):
        self.write("m.py", PAIR)
        for option in ("--baseline", "--write-baseline"):
            self.assertIn("not a baseline", self.refusal("scan", ".", option, "m.py"))
        self.assertEqual(self.read("m.py"), PAIR)
        self.assertIn("No such file", self.refusal("scan", ".", "--baseline", "gone"))


class Init(Scan):
    def check_of(self, name, status):
        spec = self.mullion("init", f"m.py::{name}", "-o", "-").stdout
        done = self.mullion(
            "check", "-", "--format=json", "--fail-on=error", input=spec.encode(), status=status
        )
        return json.loads(done.stdout)["layouts"][0]["findings"]

    def test_every_spec_runs_unedited(self):
        for name in self.functions(WINDOWS):
            with self.subTest(name):
                self.check_of(name, 0)

    def test_it_reproduces_the_finding(self):
        crop = WINDOWS.replace("rows > H or columns > W", "rows > H and columns > W")
        for code in (SWAPPED, crop, PAIR.replace(".contiguous().view(-1", ".view(-1")):
            (finding,) = self.scan(code, status=1)["findings"]
            places = [(f["rule"], f["line"]) for f in self.check_of(finding["function"], 1)]
            self.assertIn((finding["rule"], finding["line"]), places)

    def test_no_guess_hides_a_fault(self):
        self.write(
            "m.py",
            "class Patches:\n    def forward(self, x):\n        B, C, H, W = x.shape\n"
            "        if self.training:\n            self.count.view(-1)\n"
            "        return x.permute(0, 2, 3, 1).view(B, H * W * C)\n"
            "def cut(x, patch=16):\n    return x.unfold(2, patch, patch)\n",
        )
        self.assertIn("view-fails", [f["rule"] for f in self.check_of("Patches.forward", 1)])
        self.assertIn("dropped-edge", [f["rule"] for f in self.check_of("cut", 0)])

    def test_awkward_names_and_paths(self):
        code = "class _9:\n    def f(self, input, x, max, größe=None, label='a: #b'):\n"
        code += "        return input.unfold(-1, x, max + self.input)\n"
        self.write('a "b" #c.py', code)
        self.mullion("init", 'a "b" #c.py::f', "-o", "a.yaml")
        self.mullion("check", "a.yaml", "--fail-on=error")

    def test_a_wrong_name_gets_help(self):
        self.write("m.py", WINDOWS + "class Other:\n    def forward(self): pass\n")
        for name, message in {
            "decod": "did you mean `decode`",
            "forward": "name the class too",
            "Patcher": "name a method, as in `Patcher.forward`",
            "Other.forward": "takes no tensor",
        }.items():
            self.assertIn(message, self.refusal("init", f"m.py::{name}"))


class Tilers(Scan):
    def test_working_ones_are_checked_and_quiet(self):
        functions = self.functions(TILERS)
        self.assertEqual([f["status"] for f in functions.values()], ["checked"] * 9)

    def test_a_broken_last_start(self):
        for old, new, name, rule in [
            (" + [h - tile]", "", "restore", "zero-divisor"),
            (
                "h_crop + h_stride - 1, 0)",
                "h_crop, 0)",
                "Segmenter.slide_inference",
                "zero-divisor",
            ),
            ("math.ceil(height / size)", "height // size", "Upscaler.run_tiles", "uncovered"),
            (
                "range(0, length, hop)",
                "range(0, length - segment, hop)",
                "separate",
                "zero-divisor",
            ),
            ("math.ceil((length", "math.floor((length", "predict_volume", "zero-divisor"),
            (
                "range(0, height, ",
                "range(0, height - patch_size + 1, ",
                "denoise_array",
                "uncovered",
            ),
            ("latents.shape[2], ", "latents.shape[2] - 1, ", "decode_in_chunks", "uncovered"),
            ("-height % tile", "0", "whole_tiles", "uncovered"),
        ]:
            with self.subTest(name):
                self.assertIn((rule, name), self.found(TILERS.replace(old, new), "--match", name))
                spec = self.mullion("init", f"m.py::{name}", "-o", "-").stdout
                self.assertIn(rule, self.rules("-", input=spec.encode(), status=1))

    def test_the_first_of_a_list_of_pieces_is_no_image(self):
        code = (
            "def split_chunks(ids, chunk_size=75):\n    bs, n = ids.shape\n    pieces = []\n"
            "    for i in range(0, n, 2 * chunk_size):\n"
            "        pieces.append(torch.cat([ids[:, i : i + chunk_size], "
            "ids[:, i + chunk_size : i + 2 * chunk_size]], 1))\n"
            "    return pieces\n"
        )
        self.assertEqual(self.functions(code)["split_chunks"]["status"], "checked")
