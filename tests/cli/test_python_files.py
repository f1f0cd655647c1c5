"""Python files as people have them: what runs on import, imports, modules and real libraries."""

import json

from harness import Case

HEAD = "import numpy as np, torch, torch.nn as nn, torch.nn.functional as F, einops\n"
CUT = "def cut(x):\n    return x.unfold(3, {0}, {0})\n"


class PythonCase(Case):
    def outcome(self, files, steps="f(x)", listed="m.py", **keys):
        """The result's shape, the rule that raises, or why the spec is refused."""
        for name, text in files.items():
            self.write(name, text)
        spec = {"python": listed, "input": {"shape": [2, 3, 6, 8]}, "steps": [steps], **keys}
        self.write("spec.yaml", json.dumps(spec))
        report = self.json("report", "spec.yaml", status=None)
        if report["errors"]:
            return "{file}:{line}: {message}".format(**report["errors"][0])
        layout = report["layouts"][0]
        errors = [found["rule"] for found in layout["findings"] if found["severity"] == "error"]
        return errors[0] if errors else layout["steps"][-1]["shape"]

    def side(self, files, *words, **keys):
        """The size of the windows that were cut."""
        found = self.outcome(files, *words, **keys)
        return found[-1] if isinstance(found, list) else found

    def of_body(self, body, top=""):
        lines = "".join(f"    {line}\n" for line in body.split("\n"))
        return self.outcome({"m.py": f"{HEAD}{top}\ndef f(x):\n{lines}"})


class Imports(PythonCase):
    def test_a_file_is_not_found_by_its_last_name(self):
        files = {
            "pkg/a/utils.py": CUT.format(4),
            "pkg/b/utils.py": CUT.format(5),
            "pkg/b/model.py": "from pkg.b.utils import cut\ndef f(x): return cut(x)",
        }
        self.assertEqual(self.side(files, listed=list(files)), 5)
        self.assertEqual(self.side(files, listed="pkg/b/model.py"), 5)
        files["pkg/b/model.py"] = "from other.utils import cut\ndef f(x): return cut(x)"
        self.assertIn("what `other.utils.cut` does", self.side(files, listed=list(files)))

    def test_every_form_of_import(self):
        files = {
            "src/app/__init__.py": "from .ops.cutting import cut as exported\n",
            "src/app/ops/__init__.py": "from .cutting import *\nfrom . import cutting\n",
            "src/app/ops/cutting.py": "from ..sizes import SIDE\n" + CUT.format("SIDE"),
            "src/app/sizes.py": "SIDE = 7\n",
        }
        for statement, call in [
            ("from ..ops.cutting import cut", "cut"),
            ("from .. import ops", "ops.cutting.cut"),
            ("from .. import exported", "exported"),
            ("from app.ops import *", "cut"),
            ("import app.ops.cutting", "app.ops.cutting.cut"),
            ("import app.ops.cutting as c", "c.cut"),
            ("try: from fast import cut\nexcept ImportError: from app.ops import cut", "cut"),
            ("try: from app.ops import cut\nexcept ImportError: cut = None", "cut"),
            ("def late():\n    from app import ops\n    return ops", "late().cut"),
        ]:
            with self.subTest(statement):
                files["src/app/nets/m.py"] = f"{statement}\ndef f(x): return {call}(x)"
                self.assertEqual(self.side(files, listed="src/app/nets/m.py"), 7)

    def test_a_package_comes_before_a_file_and_star_keeps_to_all(self):
        files = {
            "tools.py": CUT.format(2),
            "tools/__init__.py": CUT.format(3),
            "more.py": "__all__ = ['other']\nother = 1\n" + CUT.format(4),
            "m.py": "from tools import *\nfrom more import *\ndef f(x): return cut(x)",
        }
        self.assertEqual(self.side(files), 3)
        files["m.py"] = CUT.format(5) + "from tools import *\ndef f(x): return cut(x)"
        self.assertEqual(self.side(files), 3)

    def test_two_files_that_python_could_mean_are_not_guessed_between(self):
        files = {
            "utils.py": CUT.format(2),
            "nets/utils.py": CUT.format(3),
            "nets/m.py": "from utils import cut\ndef f(x): return cut(x)",
        }
        self.assertIn("may be nets/utils.py or utils.py", self.side(files, listed="nets/m.py"))
        self.assertEqual(self.side(files, listed=["nets/m.py", "utils.py"]), 2)

    def test_what_is_missing_or_broken_matters_only_where_it_is_used(self):
        head = "import cv2\nfrom broken import thing\nfrom gone import REGISTRY, Base\n"
        files = {"broken.py": "def (", "m.py": head + "@REGISTRY.register()\n" + CUT.format(4)}
        self.assertEqual(self.side(files, "cut(x)"), 4)
        self.assertIn("cannot read broken.py as Python: line 1", self.side(files, "thing(x)"))
        self.assertIn("what `cv2.resize` does", self.side(files, "cv2.resize(x)"))

    def test_a_lone_file_above_the_project_is_not_taken(self):
        self.write("utils.py", CUT.format(2))
        self.write("project/nets/m.py", "from utils import cut")
        self.write(
            "project/s.yaml", "python: nets/m.py\ninput: {shape: [1, 1, 1, 4]}\nsteps: [cut]"
        )
        for folder, spec in (self.folder, "project/s.yaml"), (self.folder / "project", "s.yaml"):
            self.assertIn("what `utils.cut` does", self.refusal("check", spec, cwd=folder))

    def test_files_that_import_each_other(self):
        files = {
            "m.py": "import other\nSIDE = 3\ndef f(x): return other.cut(x)",
            "other.py": "import m\n" + CUT.format("m.SIDE"),
        }
        self.assertEqual(self.side(files), 3)

    def test_an_import_may_change_another_file(self):
        files = {
            "config.py": "SIDE = 2\nCUTTERS = {}",
            "patch.py": "import config\nconfig.SIDE = 3",
            "m.py": "import config, patch\n" + CUT.format("config.SIDE"),
        }
        self.assertEqual(self.side(files, "cut(x)"), 3)
        files["m.py"] = "from config import SIDE\nimport patch\n" + CUT.format("SIDE")
        self.assertIn("what this import took is not known", self.side(files, "cut(x)"))

    def test_a_registry_is_filled_by_imports(self):
        files = {
            "registry.py": "ALL = {}\ndef add(f):\n    ALL[f.__name__] = f\n    return f",
            "nets/__init__.py": "from . import five",
            "nets/five.py": "from registry import add\n@add\n" + CUT.format(5),
            "m.py": "import nets\nfrom registry import ALL\ndef f(x): return ALL['cut'](x)",
        }
        self.assertEqual(self.side(files), 5)

    def test_a_finding_and_its_waiver_may_be_in_an_imported_file(self):
        files = {"lib.py": CUT.format(5), "m.py": "from lib import cut as f"}
        self.outcome(files)
        found = self.json("check", "spec.yaml", status=1)["layouts"][0]["findings"][0]
        self.assertEqual(
            (found["rule"], found["file"], found["line"]), ("dropped-edge", "lib.py", 2)
        )
        self.write("lib.py", CUT.format(5).rstrip() + "  # mullion: allow dropped-edge")
        self.assertNotIn("dropped-edge", self.rules("spec.yaml"))


class NotUnderstood(PythonCase):
    def test_what_skipped_code_may_have_changed_is_unknown(self):
        for top in [
            "R = {'k': 2}\nR.update(load())",
            "R = {'k': 2}\nS = R\nS[name()] = 3",
            "R = {'k': 2}\nimport plugins\nplugins.configure(R)",
            "R = {'k': 2}\ndef setup():\n    if flag(): return\n    R['k'] = 3\nsetup()",
            "R = {'k': 2}\ndef setup(t):\n    flag()\n    t['k'] = 3\nsetup(R)",
            "R = {'k': 2}\ndef setup():\n    global R\n    R = load()\nsetup()",
            "R = {'k': 2}\nfor name in names():\n    R[name] = 3",
        ]:
            with self.subTest(top):
                self.assertIn("is not known", self.of_body("return x.unfold(2, R['k'], 1)", top))

    def test_what_it_cannot_have_changed_is_kept(self):
        top = "R = {'k': 2}\nLOG = open_log(R['k'])\nif flag(): print(R)"
        self.assertEqual(self.of_body("return x.unfold(2, R['k'], 1)", top), [2, 3, 5, 8, 2])

    def test_a_parameter_stands_for_what_the_program_sets(self):
        files = {"m.py": "SIDE = 2\ndef configure(n):\n    global SIDE\n    SIDE = n\n"}
        files["m.py"] += CUT.format("SIDE")
        self.assertEqual(self.side(files, "cut(x)", params={"SIDE": 4}), 4)

    def test_a_long_table_and_a_logger_do_not_stop_the_rest(self):
        top = "def table(): return [{i: k for i in range(999)} for k in range(999)]\n"
        top += "TABLE = table()\nlogger = make_logger()"
        self.assertEqual(self.of_body("logger.info('%s', x)\nreturn x[0]", top), [3, 6, 8])
        self.assertIn("runs for too long", self.of_body("return x[TABLE[0][0]]", top))

    def test_a_name_that_only_a_script_sets(self):
        files = {"m.py": CUT.format("SIDE") + "if __name__ == '__main__':\n    SIDE = int(input())"}
        self.assertIn("`SIDE` gets no value", self.side(files, "cut(x)"))
        self.assertEqual(self.side(files, "cut(x)", params={"SIDE": 4}), 4)

    def test_a_base_that_is_not_known_may_have_any_member(self):
        top = "from gone import Mixin\nclass A:\n    k = 2\nclass B(Mixin, A): pass\n"
        top += "class C(A, Mixin): pass\nclass D(A, metaclass=Mixin): pass"
        self.assertIn("may have its own `k`", self.of_body("return x[B().k]", top))
        self.assertIn("`self.pad` has no value", self.of_body("hasattr(C(), 'pad')", top))
        self.assertIn("depends on a metaclass", self.of_body("return x[D.k]", top))
        self.assertIn("may have its own `k`", self.of_body("return x[:, C().k]", top))
        self.assertEqual(self.of_body("return x[:, C.k]", top), [2, 6, 8])

    def test_the_order_of_a_set_matters_until_it_is_sorted(self):
        body = "starts = list({3, 1})\nalias = starts\n"
        self.assertIn("the order of a set", self.of_body(body + "return x[..., starts[0]:]"))
        self.assertEqual(self.of_body(body + "return x[..., sorted(starts)[0]:]")[-1], 7)
        self.assertEqual(self.of_body(body + "starts.sort()\nreturn x[..., alias[1]:]")[-1], 5)

    def test_a_generator_that_is_left_with_cleanup_to_do(self):
        top = "K = [1]\ndef g():\n    try: yield\n    finally: K[0] = 2"
        self.assertIn(
            "when it is closed", self.of_body("for _ in g(): break\nreturn x[K[0]:]", top)
        )

    def test_clocks_paths_and_locks_matter_only_if_they_decide(self):
        top = "import os, threading, time\nLOCK = threading.Lock()"
        body = "start = time.time()\nwith LOCK: name = os.path.join('a', 'b').upper() + '.png'\n"
        body += "took = int(time.time() - start)\nassert LOCK is not None\n"
        self.assertEqual(self.of_body(body + "return x[0]", top), [3, 6, 8])
        self.assertIn("what `time.time` gives", self.of_body(body + "return x[took]", top))

    def test_an_import_that_raises(self):
        self.assertEqual(self.of_body("return x", "SIDE = [1].pop(2) + f.side"), "invalid-step")
        self.assertIsInstance(self.of_body("return x", "assert torch.cuda.is_available()"), list)

    def test_text_that_mullion_cannot_be_sure_of(self):
        for text in [
            "'\u00c9'.lower()",
            "'\\N{BULLET}'",
            "str('\u00b2'.isdigit())",
            "f'{0.5:.2e}'",
        ]:
            with self.subTest(text):
                self.assertIn("does not follow", self.of_body(f"return x[len({text})]"))


class Libraries(PythonCase):
    def test_calls_that_raise_in_a_file(self):
        for call in [
            "F.pad(x.numpy(), (1, 1))",
            "torch.permute(x, 0, 2, 3, 1)",
            "F.unfold(x.to(torch.uint8), 2, stride=2)",
            "F.pad(x, (1, 1, 1, 1), mode='symmetric')",
            "x.permute(range(x.ndim))",
            "x.numpy()[[slice(None), slice(0, 2)]]",
            "x.bfloat16().numpy()",
            "x.requires_grad_().numpy()",
            "np.asarray(x.numpy(), dtype=np.float64, copy=False)",
            "x.numpy().T.reshape(-1, copy=False)",
            "x.numpy().astype(np.float)",
            "x.window(2, 2)",
            "torch.expand(x, x.shape)",
            "torch.Tensor.mod(x, 2)",
            "x.numpy().permute(0, 1, 3, 2)",
            "F.interpolate(x.long(), scale_factor=2)",
        ]:
            with self.subTest(call):
                self.assertEqual(self.of_body(f"return {call}"), "invalid-step")
        formatted = "return x.cpu(memory_format=torch.channels_last).view(2, -1)"
        self.assertEqual(self.of_body(formatted), "view-fails")
        self.assertEqual(self.of_body("print(x.view(5, -1).shape)\nreturn x"), "shape-mismatch")

    def test_a_spec_may_still_be_loose(self):
        steps = "F.unfold(F.pad(torch.permute(x.byte(), 0, 1, 3, 2), (1, 1), 'symmetric'), 8)"
        self.assertEqual(self.outcome({"m.py": ""}, steps), [2, 192, 1])

    def test_calls_that_are_valid(self):
        for call, check in [
            ("x.numpy() / np.sqrt(8)", "y.dtype == np.float64"),
            ("x.numpy() / float(np.sqrt(8))", "y.dtype == np.float32"),
            ("x.byte().numpy() / np.float32(255)", "y.dtype == np.float32"),
            ("x / np.sqrt(8)", "y.dtype == torch.float32 and not isinstance(np.prod([2]), int)"),
            ("x.numpy().reshape(2, -1, copy=False)", "y.shape == (2, 144)"),
            ("np.reshape(x.numpy(), (2, -1), 'F')", "y.strides == (4, 8)"),
            ("x.double().type(torch.FloatTensor)", "y.dtype == torch.float32 and not y.is_cuda"),
            ("[row for row in x.numpy()][1]", "y.shape == (3, 6, 8)"),
            ("np.nan_to_num(x.numpy().T, copy=False)", "y.strides[0] == 4"),
            ("nn.CircularPad2d(1)(x)", "y.shape[2:] == (8, 10)"),
            ("x.tensor_split(sections=3, dim=3)[2]", "y.shape[3] == 2"),
            ("x.add(1, alpha=2)", "y.shape == x.shape"),
            ("einops.reduce(x.bool(), 'n c (h a) w -> n c h w', 'any', a=2)", "y.shape[2] == 3"),
        ]:
            with self.subTest(call):
                self.assertIsInstance(self.of_body(f"y = {call}\nassert {check}\nreturn y"), list)

    def test_except_catches_what_pytorch_raises(self):
        body = "try:\n    return x.mT.view(-1)\nexcept {}:\n    return x[0]"
        self.assertEqual(self.of_body(body.format("RuntimeError")), [3, 6, 8])
        self.assertEqual(self.of_body(body.format("torch.cuda.OutOfMemoryError")), "view-fails")
        body = body.replace("mT.view(-1)", "flip(9)")
        self.assertEqual(self.of_body(body.format("Exception")), [3, 6, 8])
        self.assertIn("cannot tell whether this catches", self.of_body(body.format("IndexError")))

    def test_an_exception_whose_arguments_are_not_understood(self):
        raising = "raise ValueError(describe(x))"
        self.assertEqual(self.of_body(raising), "invalid-step")
        body = f"try: {raising}\nexcept ValueError: return x"
        self.assertIn("cannot tell whether this catches", self.of_body(body))

    def test_a_weight_that_is_set_keeps_its_shape_and_loses_its_values(self):
        for setting in "nn.init.normal_(self.w)", "self.w.erfinv_()", "self.load_state_dict({})":
            top = "class P(nn.Module):\n    def __init__(self):\n        super().__init__()\n"
            top += f"        self.w = nn.Parameter(torch.ones(8))\n        {setting}"
            with self.subTest(setting):
                self.assertEqual(self.of_body("return x * P().w", top), [2, 3, 6, 8])
                self.assertIn("the value of this", self.of_body("return x[int(P().w[0])]", top))

    def test_progress_bars(self):
        body = (
            "bar = tqdm(total=3)\nif bar: bar.update(1)\nwith tqdm(range(2), desc='a') as rows:\n"
        )
        body += "    for i in rows: x = x[i]\nfor _ in trange(1): x = x[1:]\nreturn x"
        self.assertEqual(self.of_body(body, "from tqdm.auto import tqdm, trange"), [5, 8])

    def test_timm_needs_no_files(self):
        top = "from timm.models.layers import DropPath, to_2tuple, trunc_normal_"
        body = "assert DropPath(0.1).eval()(x) is x is not DropPath(0.1)(x)\n"
        body += "return x[:1, :1, :1, :1] * trunc_normal_(torch.zeros(to_2tuple(5)), std=0.02)"
        self.assertEqual(self.of_body(body, top), [1, 1, 5, 5])

    def test_a_buffer_that_is_filled_in_init_reaches_the_kernel(self):
        top = "class P(nn.Module):\n    def __init__(self):\n        super().__init__()\n"
        top += "        self.w = torch.ones(8)\n        self.w.data.fill_(3)\n"
        top += "    def forward(self, x): return x * self.w"
        self.of_body("return P()(x)", top)
        self.mullion("gen", "spec.yaml", "-o", "out")
        self.assertRegex(self.read("out/spec.c"), r"0x1\.8p\+1|3\.0")

    def test_a_line_break_in_a_string_is_one_character_however_it_is_saved(self):
        for ending in ("\n", "\r\n", "\r"):
            top = f"TEXT = '''a{ending}b''' + r'''{ending}'''"
            self.assertEqual(self.of_body("return x.flatten()[:len(TEXT)]", top), [4])

    def test_a_tensor_that_is_made_on_import_does_not_take_the_place_of_the_input(self):
        self.write("a.py", "import torch\nMEAN = torch.ones(5)\nMEAN[0] = 2\nSIZE = 18\n")
        self.write("a.yaml", "python: a.py\ninput: {shape: [SIZE]}\nsteps: |\n  x = x[:9]\n")
        (layout,) = self.json("report", "a.yaml")["layouts"]
        self.assertEqual([step["shape"] for step in layout["steps"]], [[18], [9]])
        self.assertEqual(layout["memory"]["input_bytes"], 72)
        self.assertEqual(layout["memory"]["peak_bytes"], 72 + 20)
        self.assertEqual(layout["coverage"]["unread"], 9)
