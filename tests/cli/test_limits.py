"""Real inputs past the limits of docs/limits.md, under a cap of 256 MiB on memory."""

import resource

from harness import CLEAN, SANITIZED, Case, limit

CAP = None if SANITIZED else limit(resource.RLIMIT_AS, 256 << 20)
SQUARE = "input: {shape: [8, 8]}\n"
WIDE = "params: {H: {min: 1, max: 100000}}\ninput: {shape: [H]}\n"
TOO_LONG = "runs for too long"
RUNAWAYS = {
    "brackets": ("y = " + "(" * 201 + "1" + ")" * 201, "nested too deeply"),
    "calls": ("y = x" + ".t()" * 50000, "nested more than 1000 deep"),
    "keys": ("y = H" + "['a']" * 50000, "nested more than 1000 deep"),
    "results": ("y = H" + "()" * 50000, "nested more than 1000 deep"),
    "clauses": ("y = [1 for i in (1,)" + " if H" * 50000 + "]", "nested more than 1000 deep"),
    "module": ("from " + "." * 100000 + "a import b", "too long"),
    "recursion": ("f(x, H)", "nested more than 64 deep"),
    "endless": ("while True: pass", "at most 10000 turns"),
    "list": ("y = [0] * 10**12", "at most 10000 items"),
    "string": ("y = 'ab' * 10**12", TOO_LONG),
    "power": ("y = 10**10**10", "too large"),
    "cycle": ("a, b = [], []\na.append(a)\nb.append(b)\na == b", "nested more than 1000 deep"),
    "zips": (
        "y = iter(range(999))\nfor i in (*'a' * 60,): y = zip(y, y)\n"
        "for i in y: pass\nwhile 1: pass",
        "at most 10000 turns",
    ),
    "live": (
        "y = [[x] * 9000 for _ in (*'a' * 50,)]\nfor i in (*'a' * 4000,): x.clone()",
        TOO_LONG,
    ),
}


def block(*lines):
    return "steps: |\n" + "".join(f"  {line}\n" for line in lines)


def small_sizes(count):
    return "params:\n" + "".join(f"  a{i}: {{min: 1, max: 3}}\n" for i in range(count))


def names(count):
    return ", ".join(f"a{i}" for i in range(count))


class Limits(Case):
    def test_a_layout_that_needs_too_much_memory_fails_only_itself(self):
        greedy = "input: {shape: [2**20]}\n" + block(
            "for i in range(40): x = x * torch.hann_window(2**20)"
        )
        self.write("a.yaml", f"{greedy}---\nname: next\n{CLEAN}")
        report = self.json("check", "a.yaml", status=2, preexec_fn=CAP)
        (error,) = report["errors"]
        self.assertIn("the limit for one layout is 160 MiB", error["message"])
        self.assertEqual([layout["name"] for layout in report["layouts"]], ["next"])

    def test_too_many_parts_are_unknown(self):
        branches = [f"if a{i} > 1: x = x.mT" for i in range(30)]
        specs = {
            "axes": small_sizes(20) + f"input: {{shape: [{names(20)}]}}\nsteps: [x.T, flatten]\n",
            "long": small_sizes(30) + SQUARE + block(*branches, "for i in range(2000): x = x.mT"),
        }
        for name, spec in specs.items():
            with self.subTest(name):
                self.write("a.yaml", spec)
                (layout,) = self.json("check", "a.yaml", status=1, preexec_fn=CAP)["layouts"]
                self.assertIn("unknown", [finding["when"] for finding in layout["findings"]])
                self.assertFalse(layout["memory"]["worst"]["exact"])

    def test_a_long_chain_still_gets_its_chart(self):
        self.write("a.yaml", WIDE + block("for i in range(2000): x = x.flip(0).clone()"))
        page = self.mullion("report", "a.yaml", "--format=html", preexec_fn=CAP).stdout
        self.assertIn("Peak against H", page)

    def test_coverage_past_its_limit_is_null(self):
        steps = block(
            "x = F.pad(x, (1, 1), mode='reflect').unfold(-1, 4, 2)",
            "x = rearrange(x, 'n c (h p) w -> n h (c p) w', p=2).unfold(2, 4, 4).float()",
            "x = x.as_strided((78, 32, 3, H // 2), (32, 1, 32, 1))",
        )
        for height, known in ((10, True), (4000, False)):
            head = f"params: {{H: {height}}}\ninput: {{shape: [7, H, 20], dtype: uint8}}\n"
            self.write("a.yaml", head + steps)
            (layout,) = self.json("report", "a.yaml", preexec_fn=CAP)["layouts"]
            self.assertEqual(layout["coverage"] is not None, known)

    def test_much_unusable_text_ends_a_file(self):
        faulty = f"{SQUARE}steps: []\ndescription: {'a' * 900_000}\nstepz: 1\n---\n"
        self.write("a.yaml", faulty * 8)
        message = self.refusal("check", "a.yaml", preexec_fn=CAP)
        self.assertEqual(message.count("unknown key"), 4)
        self.assertIn("the rest is not read", message)

    def test_assumptions_share_one_limit(self):
        lines = "".join(f"  - H != {7 * i}\n" for i in range(1, 10000))
        self.write("a.yaml", f"{WIDE}assume:\n{lines}steps: []\n")
        self.assertIn("too many cases", self.refusal("check", "a.yaml", preexec_fn=CAP))

    def test_work_outside_the_search_is_counted(self):
        self.write("many.py", "".join(f"v{i} = 1\n" for i in range(50000)))
        misses = "class A:", "  def __init__(s):", "    for i in range(999): s.a = nothing", "A()"
        specs = {
            "conditions": WIDE
            + block("n = 1", "for i in range(9999):", *["  if H // 2 < H: n = n * 3 % 7"] * 2),
            "opaque names": SQUARE
            + f"opaque: [{names(50000)}]\n"
            + block("n = 1", "for i in range(499): n = n * 3 % 7 + len(()) + len(())"),
            "suggestions": SQUARE + "python: many.py\n" + block(*misses),
        }
        for name, spec in specs.items():
            with self.subTest(name):
                self.write("a.yaml", spec)
                self.assertIn(TOO_LONG, self.refusal("check", "a.yaml", preexec_fn=CAP))

    def test_runaway_python_is_refused_by_check_and_survived_by_scan(self):
        for name, (code, message) in RUNAWAYS.items():
            with self.subTest(name):
                body = "".join(f"    {line}\n" for line in code.split("\n"))
                self.write("m.py", f"def f(x, H):\n{body}    return x.unfold(0, 1, 1)\n")
                self.write("a.yaml", f"{WIDE}python: m.py\nsteps: ['f(x, H)']\n")
                self.assertIn(message, self.refusal("check", "a.yaml", preexec_fn=CAP))
                done = self.mullion("scan", "m.py", status=None, preexec_fn=CAP)
                self.assertIn(done.returncode, (0, 2))
                self.assertNotIn("out of memory", done.stderr)

    def test_a_loop_over_a_large_constant_lists_it_once(self):
        loop = "for i in (*'a' * 200,): y = x[:1, None] * w"
        self.write("a.yaml", WIDE + block("w = torch.ones(800, 800)", loop, "x = x.clone()"))
        self.assertEqual(self.rules("a.yaml", "--ignore=memory-blowup", preexec_fn=CAP), [])

    def test_loops_without_a_summary_are_unknown_and_named(self):
        blend = block(
            "x = x.clone()",
            "rows = [x[i:i + 48] for i in range(0, H, 48)]",
            "for k, row in enumerate(rows):",
            "  for y in range(min(len(row), 40)):",
            "    row[y] = rows[k - 1][0] * (1 - y / 40) + row[y] * (y / 40)",
        )
        shared = block(
            "y = [x]",
            "for i in (*'a' * 9,): y = [y] * 200",
            "for i in range(H): z = [y]",
            "x = x.t()",
        )
        for steps in (blend, shared):
            self.write("a.yaml", WIDE + steps)
            shown = self.mullion("check", "a.yaml", "--work-limit=20000", status=1, preexec_fn=CAP)
            self.assertIn("this loop has no summary", shown.stdout)
