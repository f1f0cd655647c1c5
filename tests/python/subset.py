"""The Python that Mullion follows. Every `check_` function must pass in CPython and in Mullion."""

# The checks spell things in odd ways on purpose.
# ruff: noqa
# fmt: off
import collections.abc
import dataclasses
import functools
import itertools
import logging
import math
import numbers
import operator as op
import typing
from math import ceil as up, floor
from typing import Sequence

try:
    import math as maybe_missing
except ImportError:
    maybe_missing = None

logger = logging.getLogger(__name__)
SIDE = 2
FIRST_SIDE, *OTHER_SIDES = SIDE, 3, 4
TABLE: dict = {"a": 1, "b": SIDE}


def with_early_default(side=SIDE):
    return side


SIDE = SIDE + 5
SIDE *= 2
REGISTRY = {}


def check_constants_are_read_in_order():
    assert (SIDE, FIRST_SIDE, OTHER_SIDES, TABLE["b"]) == (14, 2, [3, 4], 2)
    assert with_early_default() == 2
    assert maybe_missing.floor(2.5) == floor(2.5) == 2 and up(2.5) == 3


def check_integers():
    assert (7 // 2, -7 // 2, 7 // -2, 7 % 3, -7 % 3, 7 % -3) == (3, -4, -4, 1, 2, -2)
    assert (2**10, -2**2, (-2)**3, 2**3**2, (-1)**1001, 1**5000, 0**0) == (1024, -4, -8, 512, -1, 1, 1)
    assert (1 << 4, 100 >> 2, -5 >> 1, ~5, +3, - -3) == (16, 25, -3, -6, 3, 3)
    assert (13 & 7, 13 & ~3, 13 & 6, 13 | 2, 13 ^ 5, -3 & 7) == (5, 12, 4, 15, 8, 5)
    assert 0x1F + 0o17 + 0b11 + 1_000 + 00 == 1049
    assert 1 + 2 * 3 << 1 | 1 == 15
    assert True + True == 2 and +True == 1 and -True == -1
    assert (True & False, True | False, True ^ True) == (False, True, False)
    assert (abs(-3), divmod(-7, 2), pow(2, 5), (255).bit_length()) == (3, (-4, 1), 32, 8)
    assert (math.gcd(12, -18), math.lcm(4, 6), math.lcm(0, 6), math.isqrt(24)) == (6, 12, 0, 4)
    assert (min(3, 1, 2), max([3, 1, 2]), max(1, 2.5), min((2, 1), (1, 9))) == (1, 3, 2.5, (1, 9))
    assert op.index(4) == 4 and op.add(1, 2) == 3


def check_floats():
    assert (int(7 / 2), int(-7 / 2), math.trunc(-0.5), math.ceil(-7 / 2)) == (3, -3, 0, -3)
    assert [round(n / 2) for n in (-3, -1, 1, 3, 5)] == [-2, 0, 0, 2, 2] and round(4) == 4
    assert int(49 * (1 / 49)) == 0 and int(0.1 * 3 * 10) == 3 and 0.1 + 0.2 != 0.3
    assert (7.5 // 2, -7.5 // 2, 7.5 % 2, -7.5 % 2, 7 % -2.0) == (3, -4, 1.5, 0.5, -1)
    assert int(196**0.5) == 14 == math.sqrt(196) and 2**-2 == 0.25 and math.pow(2, 3) == 8
    assert (math.log2(8), math.log10(1000), math.log(1), round(math.log(8, 2))) == (3, 3, 0, 3)
    assert 1e3 == 1000 and .5 == 5e-1 and 1. == 1 and float("inf") > 10**15 and float(2) == 2
    assert (4 / 2).is_integer() and not (5 / 2).is_integer() and 3 < math.pi < math.inf
    assert math.nan != math.nan and not math.nan < 1 and not 0.0 and -(1 / 2) == -0.5


def check_conditions():
    assert (0 or 5, 3 or 5, 0 and 5, 3 and 5, None or "a", [] or ()) == (5, 3, 0, 5, "a", ())
    assert 1 < 2 <= 2 != 3 and not 3 < 2 < 1 // 0
    assert (1, 2) < (1, 3) and (1, 2) < (1, 2, 0) and [2] >= [1, 9] and (1, 2) != [1, 2]
    assert 2 in (1, 2) and 3 not in [1, 2] and "a" in TABLE and "at" in "cat" and 2 in {1, 2}
    assert None is None and SIDE is not None and (1 < 2) is True and ... is Ellipsis and None != 0
    assert ("yes" if "" else "no") == "no" and bool(2) and not bool()
    assert all([1, (0,)]) and not all([1, 0]) and any(n > 1 for n in (1, 2)) and not any(())
    assert slice(1, 2) == slice(1, 2, None) and with_early_default is with_early_default
    assert (n := 4) + n == 8 and [last := k for k in (1, 2)] and last == 2 and with_early_default


def check_types():
    assert isinstance(1, int) and isinstance(True, int) and not isinstance(1, (float, str))
    assert isinstance((), Sequence) and not isinstance(1, collections.abc.Iterable)
    assert isinstance(0.5, numbers.Number)
    assert type(1) is int and type(True) == bool and type([]) in (list, tuple)
    assert not isinstance(1, Shape) and typing.cast(typing.Tuple[int], 3) == 3


def check_sequences():
    items = list(range(6))
    assert (items[1], items[-1], items[1:3], items[:-4], items[9:]) == (1, 5, [1, 2], [0, 1], [])
    assert (items[::2], items[::-2], items[4:1:-1], items[-9:2]) == ([0, 2, 4], [5, 3, 1], [4, 3, 2], [0, 1])
    assert items[9:-9:-5] == [5, 0] and items[slice(2)] == [0, 1] and slice(1, 4, 2).step == 2
    assert (1,) + (2,) == (1, 2) and 2 * [0] == [0] * 2 == [0, 0] and (1,) * -1 == ()
    assert (*items[:2], *"ab") == (0, 1, "a", "b") and list(range(5, 0, -2)) == [5, 3, 1]
    first, *middle, (left, right) = 1, 2, 3, [4, 5]
    assert (first, middle, left, right) == (1, [2, 3], 4, 5)
    assert len({1, 2, 1}) == 2 and sorted({3, 1}) == [1, 3] and list(set([7, 7])) == [7]
    assert (1, 2, 1).count(1) == 2 and [5, 6].index(6) == 1 and tuple() == ()


def check_lists_change_in_place():
    items = alias = [0, 1, 2, 3]
    items[0], items[-1] = items[-1], items[0]
    items[1] += 10
    items += (4,)
    assert alias == [3, 11, 2, 0, 4]
    items[1:3] = [7]
    items[::2] = 8, 9
    assert alias == [8, 7, 9, 4]
    del items[0], items[1:2]
    items *= 2
    assert alias == [7, 4, 7, 4]
    copy = items.copy()
    items.append(1)
    items.extend([2, 3])
    items.insert(-1, 5)
    items.remove(4)
    assert (items.pop(), items.pop(0), items) == (3, 7, [7, 4, 1, 2, 5])
    items.sort(reverse=True)
    items.reverse()
    assert items == [1, 2, 4, 5, 7] and copy == [7, 4, 7, 4]


def check_dicts():
    sizes = {"h": 1, **dict(w=2), "h": 3}
    sizes["c"] = 4
    del sizes["w"]
    assert list(sizes.items()) == [("h", 3), ("c", 4)] and len(sizes) == 2
    assert (sizes.get("w"), sizes.get("w", 5), sizes.get("h")) == (None, 5, 3)
    assert list(sizes.keys()) == ["h", "c"] and sum(sizes.values()) == 7
    assert {**dict([("a", 1)])}["a"] == 1 and dict(sizes, c=0)["c"] == 0 and 2 * "a" == "aa"
    assert {k: v for v, k in enumerate("ab")}["b"] == 1 and dict(zip("a", (1,)))["a"] == 1


def check_strings():
    side = 4
    assert f"(h {side}) {{w}} {'a'}{None}" == "(h 4) {w} aNone" and "a" 'b' """c""" == "abc"
    assert "\x41\101\u00e9\U0001F600\t\"" == 'AAé😀	"' and r"\n" == "\\n" and len("\u20ac") == 1
    assert "a\
b" == "ab" and "ab" * 2 + str(3) == "abab3" and "NCHW"[1] == "C" and "NCHW"[::-1] == "WHCN"
    assert "Same".lower() == "same" and "hw".upper() == "HW" and "NCHW".index("HW") == 2 and "a".index("") == 0
    assert "224".isdigit() and not "H".isnumeric() and not "".isdigit() and int("224") == 224
    assert "valid".startswith("va") and not "valid".endswith("x") and " ".join("ab") == "a b"


def check_loops():
    total = 0
    for i, (a, b) in enumerate(zip((1, 2, 3, 4), reversed([5, 6, 7])), start=1):
        if a == 2:
            continue
        total += i * b
    else:
        total += 100
    while True:
        total //= 2
        if total < 20:
            break
    else:
        total = -1
    assert total == 15
    assert [(i, k) for i in range(3) if i for k in range(i)] == [(1, 0), (2, 0), (2, 1)] and i == 3
    once = map(lambda a, b: a * b, (1, 2, 3), (4, 5, 6))
    assert next(once) == 4 and list(once) == [10, 18] and list(once) == [] and next(once, 9) == 9
    assert list(filter(None, (0, 1))) == [1] and sum([[1], [2]], []) == [1, 2]
    assert sorted(range(3), key=lambda i: (2, 0, 1)[i]) == [1, 2, 0] and list(zip()) == []
    assert functools.reduce(op.mul, (2, 3)) == math.prod((2, 3)) == 6
    assert list(itertools.chain.from_iterable(itertools.product((0, 1), "a"))) == [0, "a", 1, "a"]
    assert tuple(itertools.repeat(1, 2)) == (1, 1)


def every_kind(a, /, b=2, *rest, c, d=4, **more):
    return a, b, rest, c, d, list(more)


def twice(function):
    @functools.wraps(function)
    def wrapper(*args, **kwargs):
        return 2 * function(*args, **kwargs)

    wrapper.extra = True
    return wrapper


def register(prefix):
    def add(function):
        REGISTRY[prefix + function.__name__] = function
        return function

    return add


@register("f_")
@twice
@functools.lru_cache(maxsize=None)
def factorial_doubled(n: int) -> int:
    return math.prod(range(1, n + 1))


def check_functions():
    assert every_kind(1, c=3) == (1, 2, (), 3, 4, [])
    assert every_kind(*(1, 5, 6), **{"c": 0, "e": 1}, d=9) == (1, 5, (6,), 0, 9, ["e"])
    assert factorial_doubled(3) == 12 and functools.partial(every_kind, 1, c=2)(d=3)[4] == 3
    scale = 3

    def scaled(n, by=scale):
        return n * by * scale if n else None

    scale = 5
    assert scaled(1) == 15 and scaled(0) is None
    from math import sqrt as root

    print(end="")
    logger.debug("not followed: %s", object)
    try:
        size: int
        size = root(16)
    except ValueError:
        size = 0
    else:
        size += 1
    finally:
        pass
    assert size == 5


class Shape:
    sides = 2

    def __init__(self, side):
        self.side = side

    @property
    def area(self):
        return self.side**self.sides

    @area.setter
    def area(self, value):
        raise NotImplementedError

    @staticmethod
    def double(n):
        return 2 * n

    @classmethod
    def unit(cls):
        return cls(1)

    def describe(self):
        return self.double(self.area)


class Cube(Shape):
    sides = 3

    def __init__(self, side):
        super().__init__(side + 1)

    def __call__(self, extra):
        return super().describe() + extra


def check_classes():
    assert Shape(3).describe() == 18 and Cube(1)(1) == 17 and Cube.unit().area == 8
    assert Shape.double(4) == 8 and Shape.describe(Cube(2)) == 54 and Cube.sides == 3
    square = Shape(2)
    square.side += 1
    assert getattr(square, "side") == getattr(square, "side", 0) == 3 and hasattr(square, "area")


class Base:
    SIDE = 1
    hop = SIDE + 1
    hop *= 2
    if hop > 9:
        hop = 0
    halves = [n // 2 for n in (hop, SIDE)]

    def __init__(self):
        self.calls = 0
        super().__init__()

    def kind(self, side=SIDE):
        return "base", side

    other_name = kind


class Left(Base):
    pass


class Right(Base):
    def kind(self):
        return "right"


class Sized:
    def __init__(self):
        self.size = 3
        self.register_sizes()

    def register_sizes(self):
        self.sizes = self.size, self.size

    def __len__(self):
        return self.size - 6

    @property
    def size(self):
        return self._size

    @size.setter
    def size(self, half):
        self._size = 2 * half


class Both(Left, Right, Sized):
    def skip_right(self):
        return super(Right, self).kind()

    @functools.cached_property
    def once(self):
        self.calls += 1
        return self.calls


def check_class_bodies_and_bases():
    assert (Base.hop, Base.halves, Base().kind(), Base().other_name(5)) == (4, [2, 0], ("base", 1), ("base", 5))
    both = Both()
    assert both.kind() == "right" and both.skip_right() == ("base", 1)
    assert both.sizes == (6, 6) and not both and both.once == both.once == 1


@dataclasses.dataclass
class Window:
    size: int
    hop: int = 1

    def __post_init__(self):
        self.hop *= 2


@dataclasses.dataclass
class Tile(Window):
    margin: int = 0


class Patch(Tile):
    pass


def check_dataclasses_inherit():
    assert (Patch(4, 3, 1).hop, Patch(4, margin=2).margin, Tile(size=5).hop) == (6, 2, 2)


# What runs on import.

SETTINGS = {"side": 2}
FIRST_SETTING = SETTINGS["side"]
PADS = [0, 1]
ALL_PADS = PADS
ALL_PADS.extend([0, 2])
CALLS = 0


def set_up():
    global CALLS
    CALLS += 1
    SETTINGS["side"] = 3


def enlarged(cls):
    cls.side = 3
    return cls


@enlarged
class Small:
    side = 2


set_up()

try:
    import a_package_that_nobody_has
    HAS_PACKAGE = True
except ImportError:
    HAS_PACKAGE = False


def check_the_file_runs_from_the_top():
    assert (FIRST_SETTING, SETTINGS["side"], PADS, Small.side, CALLS) == (2, 3, [0, 1, 0, 2], 3, 1)
    assert not HAS_PACKAGE and "f_factorial_doubled" in REGISTRY


def raised_by(function, *args):
    try:
        function(*args)
    except Exception as error:
        return type(error).__name__


def check_scopes():
    def early():
        if not SIDE:
            TABLE = 1
        return TABLE

    def counter():
        count = 0

        def step():
            nonlocal count
            count += 1
            return count
        return step

    step = counter()
    assert raised_by(early) == "UnboundLocalError" and (step(), step(), counter()()) == (1, 2, 1)
    assert [f() for f in [lambda: i for i in range(2)]] == [1, 1]
    assert (lambda a, /, **more: more)(1, a=2) == {"a": 2}

    class Above:
        __side = 2

        def side(self):
            return self.__side

    class Below(Above):
        __side = 3

    assert Below().side() == 2 and Below._Below__side == 3


class TooSmall(ValueError):
    pass


def check_exceptions():
    log = []

    def attempt(action):
        try:
            result = action()
        except (KeyError, IndexError):
            return "lookup"
        except ValueError as error:
            log.append(error.args)
            raise
        else:
            return result
        finally:
            log.append("always")

    def fail(): raise TooSmall(3)
    def fail_early(): raise TooSmall(1 // 0)

    assert (attempt(lambda: 1), attempt(lambda: [][0]), raised_by(attempt, fail)) == (1, "lookup", "TooSmall")
    assert log == ["always", "always", (3,), "always"] and raised_by(fail_early) == "ZeroDivisionError"
    assert [raised_by(f) for f in (lambda: int("a"), lambda: Shape(1).nothing, lambda: {[]: 1}, lambda: None.shape)] == [
        "ValueError", "AttributeError", "TypeError", "AttributeError"]


class Box(typing.NamedTuple):
    top: int
    left: int = 2

    def moved(self):
        return self._replace(top=self.top + 1)


@dataclasses.dataclass(frozen=True, order=True)
class Options:
    version: typing.ClassVar[int] = 1
    side: int = 2
    scale: dataclasses.InitVar[int] = 1
    pads: list = dataclasses.field(default_factory=list)

    def __post_init__(self, scale):
        self.pads.append(scale)


def check_records():
    Span = collections.namedtuple("Span", "start, stop", defaults=(9,))
    top, left = Box(1).moved()
    assert (top, left, Box(left=3, top=0)[1]) == (2, 2, 3) and Span(1) == (1, 9) and Span(stop=2, start=1)._asdict() == {"start": 1, "stop": 2}
    assert (Options(3).side, Options(3, 5).pads, Options().pads) == (3, [5], [1]) and Options(1) < Options(2) == Options(2)
    assert raised_by(setattr, Options(), "side", 1) is not None
    assert dataclasses.asdict(dataclasses.replace(Tile(1), size=2)) == {"size": 2, "hop": 4, "margin": 0}


class Attributes(dict):
    def __getattr__(self, name):
        try:
            return self[name]
        except KeyError:
            raise AttributeError(name)

    __setattr__ = dict.__setitem__


def check_special_methods():
    class Anything:
        known = []
        def __init_subclass__(cls, tag): Anything.known.append(tag)
        def __eq__(self, other): return True
        def __radd__(self, other): return other + 1
        def __index__(self): return 1

    class Something(Anything, tag=7): pass

    assert Anything() == 1 and not 1 != Anything() and 2 + Anything() == 3 and "ab"[Anything()] == "b"
    assert Anything.known == [7] and isinstance(Something(), Anything) and not issubclass(Anything, Something)
    config = Attributes(side=2)
    config.hop = 3
    assert {**config} == {"side": 2, "hop": 3} and config.side == 2 and getattr(config, "pad", 0) == 0
    square = Shape(2)
    square.__dict__.update(hop=1)
    assert list(vars(square)) == ["side", "hop"] and not hasattr(square, "pad") and square != Shape(2)


if __name__ == "__main__":
    for name, check in list(globals().items()):
        if name.startswith("check_"):
            check()
