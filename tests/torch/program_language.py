"""Random programs that change lists, dicts, iterators and objects, and return a digest of them all.

A template's holes are filled at random: I is an integer, L a list, T anything to loop over, D a
dict, S a string, C a condition and B a block. `$n`, `$l`, `$d`, `$i` and `$o` are variables.
"""

# ruff: noqa: E501
import random
import re

HEAD = """import collections, contextlib, copy, dataclasses, enum, functools, itertools, math, typing
LOG = []
def note(v):
    LOG.append(v)
    return v
def digest(v):
    if isinstance(v, dict):
        v = list(v.items())
    if isinstance(v, str):
        v = [ord(c) for c in v]
    if not isinstance(v, (list, tuple)):
        return 7 if v is None else int(v) % 9973
    return functools.reduce(lambda a, b: (a * 31 + digest(b)) % 9973, v, 1)
class Mode(enum.Enum):
    A = 1
    B = enum.auto()
    C = 1
class Level(enum.IntEnum):
    LOW = 0
    HIGH = 3
Pair = collections.namedtuple("Pair", "a b", defaults=[4])
@dataclasses.dataclass(order=True)
class Box:
    k: int = 1
    shared: typing.ClassVar[int] = 5
    items: list = dataclasses.field(default_factory=list)
    @property
    def twice(self):
        return 2 * self.k
    @twice.setter
    def twice(self, n):
        self.k = n // 2
class Deep(Box):
    __own = 2
    def __add__(self, n):
        return self.k + n + self.__own
    def __iter__(self):
        yield from self.items
@contextlib.contextmanager
def noted(n):
    note(n)
    try:
        yield n + 1
    except KeyError:
        note(-1)
    finally:
        note(n + 2)
def walk(items):
    for item in items:
        if item == 3:
            return
        yield note(item)
@functools.lru_cache(maxsize=2)
def kept(n):
    return [note(n)]
g0, g1, gl, gd, go = 1, 2, [3, 1, 2], {1: 2}, Deep(3)
"""

FORMS = {
    "I": """$n; $n; $n; 0; 1; 2; 3; -1; 5; (I + I); (I - I); (I * I % 11); (I // I); (I % I); note(I)
len(L); L[I]; $l[0]; $l[-1]; D.get(I, I); $d[I]; sum(T); max(T, default=I); min(I, I); abs(I)
next($i, I); next($i); (I if C else I); (I or I); (I and I); int(C); $l.pop(); $l.count(I)
$d.pop(I, I); $d.setdefault(I, I); $o.k; $o.twice; $o.shared; (go + I); round(I / 2); int(I * 0.7)
math.ceil(I / 3); Mode(I).value; (Level.HIGH + I); Pair(I).b; Pair(b=I, a=I)[0]; len(S); S.find(S)
(lambda a, b=I: a - b + $n)(I); functools.partial(max, I)(I); len(set(T)); divmod(I, I)[1]; (~I)
max(T, key=lambda v: -v); len(range(I, I, 2)); range(I, 9, 2)[I]; L.index(I); len(kept(I))
getattr($o, S, I); (I ** 2 % 7); (I & I); (I >> 1); math.gcd(I, I); int(str(I)); len($d.keys())""",
    "L": """$l; $l; $l; [I, I]; [I, I, I]; []; list(T); [I for v in T]; [v + I for v in T if C]; (L + L)
L[I:]; L[:I]; L[::-1]; L[I:I:2]; sorted(T); sorted(T, key=lambda v: v % 2, reverse=C); ([I] * 2)
[*T, I]; $o.items; kept(I); copy.copy(L); copy.deepcopy($o).items; [a * b for a, b in zip(T, T)]
[a + b for a, b in enumerate(T, I)]; [a - b for a, b in itertools.product(T, range(2))]; sorted(set(T))
[h() for h in [lambda: v for v in T]]; [k + v for k, v in D.items()]; sorted(set(T) - set(T))""",
    "T": """L; L; $i; $i; range(I); range(I, I); range(5, I, -2); range(7)[I:I]; (note(v) + $n for v in T)
map(lambda v: v + $n, T); filter(None, T); reversed(L); walk(T); D; D.values(); D.keys(); go
itertools.chain(T, T); itertools.islice(T, 2); itertools.accumulate(T); Pair(I, I); reversed(range(I))
(a for a, _ in zip(T, T)); (a + b for a, b in enumerate(T)); (b - a for a, b in itertools.pairwise(T))
collections.deque(T, 2); itertools.islice(T, 1, 4, 2); itertools.takewhile(bool, T)""",
    "D": """$d; $d; $d; {I: I}; {v: I for v in T}; {**D, I: I}; dict(zip(T, T)); (D | D); D.copy()
dict.fromkeys(T, I); collections.OrderedDict(D); collections.defaultdict(int, D)""",
    "S": """'k'; 'ab'; ''; 'a_b'; str(I); f'{I}_{I:02d}'; ('%d-%s' % (I, S)); '{}{n}'.format(I, n=S); (S + S)
S.upper(); S[I:]; S.replace('a', S); '_'.join(S.split('b')); S.strip('a'); str(L); Mode.C.name; repr(S)""",
    "C": """(I < I); (I == I); (I <= I < I); (I in T); (L == L); (L < L); (L is L); (not L); (C and C); (C or C)
any(T); all(v > I for v in T); (D == D); ($o == Box(I)); (Box(I) < Box(I)); (Mode.A == I); (S in S)
isinstance($o, Deep); hasattr($o, S); (Level.LOW == I); S.startswith(S); (I not in D); (S < S); True""",
}

STATEMENTS = """$n = I; $n = I; $n += I; note(I); note(L[:]); note(S); note(dict(D)); $l = L; $l += itertools.islice(T, 4); $l *= 1
$l.append(I); $l.extend(itertools.islice(T, 4)); $l.insert(I, I); $l[I] = I; $l[I:I] = T; del $l[I]; $l.sort(); $l.reverse()
$d = D; $d[I] = I; $d.update(D); $d[I] += 1; del $d[I]; $i = iter(T); $i = iter(T); $o.k = I; $o.twice += I
$o = Box(I); $o = Deep(items=L); $o = $o; Box.shared = I; $n, $n = I, I; $n, *$l = T; $n, $n = T; assert C
$o = dataclasses.replace($o, k=I); note(($w := I) + $w); print(end='' * I); $l.clear()"""

BLOCKS = [
    "if C:\nB",
    "if C:\nB\nelif C:\nB\nelse:\nB",
    "for $n in itertools.islice(T, 6):\nB",
    "for $n in T:\n    note($n)\n    if len(LOG) > 30 or C: break\nB\nelse:\nB",
    "for $n in range(3):\n    try:\n        if C: continue\n    finally:\n        note(I)\nB",
    "try:\nB\nexcept (IndexError, KeyError):\nB",
    "try:\nB\nexcept ArithmeticError as error:\nB\nexcept Exception:\nB\nelse:\nB",
    "try:\nB\n    raise ValueError(I)\nexcept ValueError as error:\n"
    "    note(len(error.args))\nfinally:\nB",
    "with noted(I) as $n:\nB",
    "with contextlib.suppress(LookupError, ValueError):\nB",
    "def inner(p=I):\n    SHARE\nB\n    return p\n$n = I\nnote(inner())",
    "def steps():\n    SHARE\n    yield I\nB\n"
    "    for v in range(2):\n        if C:\n            yield I\n$i = steps()",
    "match L:\n    case [a, *_] if C: note(a)\n    case [] | [0]: note(I)\n    case _: note(0)",
]

VARIABLES = {
    "n": "n0 n1 g0 g1",
    "l": "l0 l1 gl",
    "d": "d0 gd",
    "o": "o0 go",
    "i": "i0 i1",
    "w": "w",
}
LOCALS = "n0, n1, l0, l1, d0, o0, i0, i1"
GLOBALS = "g0, g1, gl, gd, go"
START = f"{LOCALS} = 2, 3, [1, 2, 3], [4, 0], {{0: 1, 2: 3}}, Box(), iter(range(6)), walk(gl)"
STATE = "[LOG, n0, n1, l0, l1, d0, o0.k, o0.items, g0, g1, gl, gd, go.k, next(i0, 0)]"


def choices(text):
    return [choice.strip() for choice in re.split("[;\n]", text)]


def expression(rng, template, depth):
    def fill(hole):
        if hole[0].startswith("$"):
            return rng.choice(VARIABLES[hole[0][1]].split())
        options = choices(FORMS[hole[0]])
        return expression(rng, rng.choice(options if depth > 0 else options[:3]), depth - 1)

    return re.sub(r"\$[a-z]|(?<![\w.'])[ILTDSC](?![\w'])", fill, template)


def block(rng, count, depth, shared):
    lines = []
    for _ in range(count):
        if depth == 0 or rng.random() < 0.6:
            line = expression(rng, rng.choice(choices(STATEMENTS)), 2)
            careful = ["try:", f"    {line}", "except (LookupError, ValueError, ArithmeticError):"]
            lines += [*careful, "    note(9)"] if rng.random() < 0.7 else [line]
            continue
        for line in rng.choice(BLOCKS).split("\n"):
            if line == "B":
                inner = block(rng, rng.randint(1, 2), depth - 1, shared)
                lines += ["    " + statement for statement in inner]
            else:
                lines.append(expression(rng, line, 1).replace("SHARE", shared))
    return lines


def program(seed):
    """Half of the programs do their work on import."""
    rng = random.Random(seed)
    result = f"    return x[0, 0, 0, :1].expand(digest({STATE}))\n"
    if seed % 2:
        lines = [START, *block(rng, 5, 2, f"global {GLOBALS}, {LOCALS}")]
        return HEAD + "\n".join([*lines, "def f(x):", result])
    lines = [f"global {GLOBALS}", START, *block(rng, 5, 2, f"global {GLOBALS}; nonlocal {LOCALS}")]
    return HEAD + "\n".join(["def f(x):", *["    " + line for line in lines], result])
