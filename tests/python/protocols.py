"""As subset.py, for iterators, generators, exceptions, `with` and the special methods."""

# The checks spell things in odd ways on purpose.
# ruff: noqa
# fmt: off
import collections.abc
import contextlib
import copy
import enum
import functools
import itertools
import operator as op


def check_iterators_give_only_what_is_taken():
    amounts = iter([1, 2, 3, 4, 5])
    assert list(zip(amounts, amounts)) == [(1, 2), (3, 4)] and iter(amounts) and next(amounts, 0) == 0
    rest = iter(range(5))
    for n in rest:
        if n == 2:
            break
    assert list(rest) == [3, 4]
    assert any(4 // d > 1 for d in (2, 0)) and not all([1][i] > 5 for i in range(3))
    assert next(8 // d for d in (2, 0)) == 4 and any({0, 1})
    items = [1, 2, 3]
    assert [items.pop() for _ in items] == [3, 2]
    for i in range(3000):
        items.append(i)
    assert len(items) == 3001


def raised_by(function, *args):
    try:
        function(*args)
    except Exception as error:
        return type(error).__name__


def check_iterators_are_lazy():
    items = [1, 1, 1]
    for i, item in enumerate(items):
        if i < 2:
            items[i + 1] = item + 1
    scale = 1
    scaled, mapped = (scale * n for n in items), map(lambda n: scale * n, items)
    scale = 10
    assert list(scaled) == list(mapped) == [10, 20, 30]
    table = {"a": 1}
    keys, values, pairs = table.keys(), table.values(), table.items()
    table["b"] = 2
    assert (len(keys), sum(values), list(pairs)[-1]) == (2, 3, ("b", 2)) and keys == {"a", "b"}
    assert raised_by(lambda: [table.pop(key) for key in table]) == "RuntimeError"
    rest = iter(range(10**12))
    assert 2 in rest and any(n > 3 for n in rest) and next(rest) == 5
    assert len(range(0, 10**12, 3)) == 333333333334 and range(9)[::-2][1:] == range(6, -1, -2)
    assert list(reversed(range(1, 8, 3))) == [7, 4, 1] and 7 in range(1, 8, 3) and slice(-2, None).indices(5) == (3, 5, 1)


def starts(length, side, log):
    start = 0
    try:
        while start + side < length:
            if start % 2:
                yield -start
            else:
                yield start
            log.append(start)
            start += side
        yield from (length - side,)
    finally:
        log.append("end")
    return start


def check_generators():
    log = []
    made = starts(10, 3, log)
    assert log == [] and (next(made), next(made)) == (0, -3) and log == [0]
    assert list(made) == [6, 7] and log == [0, 3, 6, "end"] and list(made) == []

    def echo():
        last = yield from starts(2, 2, [])
        while True:
            last = yield last + 1

    talk = echo()
    assert (next(talk), next(talk), talk.send(5)) == (0, 1, 6)

    class Down:
        def __init__(self): self.left = 3
        def __iter__(self): return self
        def __next__(self):
            self.left -= 1
            if self.left < 0:
                raise StopIteration
            return self.left

    class Squares:
        def __getitem__(self, i): return [0, 1, 4][i]

    assert list(zip(Down(), Squares())) == [(2, 0), (1, 1), (0, 4)] and 4 in Squares()


def check_context_managers():
    log = []

    class Noted:
        def __init__(self, name): self.name = name
        def __enter__(self): return self.name
        def __exit__(self, kind, error, trace):
            log.append((self.name, kind))
            return kind is KeyError

    @contextlib.contextmanager
    def changed(table):
        table["side"] += 1
        try:
            yield table["side"]
        finally:
            table["side"] -= 1

    with Noted("a") as a, Noted(a + "b"):
        {}[0]
    assert log == [("ab", KeyError), ("a", None)]
    table = {"side": 1}
    with contextlib.suppress(ValueError), changed(table) as side:
        raise ValueError
    assert (side, table) == (2, {"side": 1})


class Edge(enum.Enum):
    PAD = "pad"
    DROP = "drop"
    CROP = "drop"

    def keeps(self):
        return self is Edge.PAD


class Mode(str, enum.Enum):
    SAME = "same"


class Rank(enum.IntEnum):
    LINE = 1
    PLANE = enum.auto()


def check_enums():
    assert Edge.PAD != "pad" and Edge("drop") is Edge.CROP is Edge["DROP"] and Edge.PAD.keeps()
    assert [edge.name for edge in Edge] == ["PAD", "DROP"] and str(Edge.PAD) == "Edge.PAD" and len(Edge) == 2
    assert Mode.SAME == "same" and Mode.SAME.upper() == "SAME" and {"same": 1}[Mode.SAME] == 1
    assert Rank.PLANE + 1 == 3 and [5, 6][Rank.LINE] == 6 and raised_by(Edge, "wrap") == "ValueError"


def check_more_of_the_library():
    groups = collections.defaultdict(list)
    groups[1].append(2)
    ordered = collections.OrderedDict(a=1, b=2)
    ordered.move_to_end("a")
    assert groups == {1: [2]} and list(ordered) == ["b", "a"] and ordered.pop("b") == 2 and {"a": 0} | ordered == {"a": 1}
    assert list(collections.deque(range(4), maxlen=2)) == [2, 3] and sorted(list({3, 1} | {2} - {5})) == [1, 2, 3]
    assert list(itertools.accumulate([1, 2], initial=0)) == [0, 1, 3] and list(itertools.islice(itertools.cycle("ab"), 1, 4)) == list("bab")
    assert list(itertools.zip_longest([1], [2, 3])) == [(1, 2), (None, 3)] and len(list(itertools.permutations(range(3)))) == 6
    assert list(itertools.combinations(range(3), 2)) == [(0, 1), (0, 2), (1, 2)] and list(itertools.product((0, 1), repeat=2))[2] == (1, 0)
    assert max([(1, 5), (2, 0)], key=op.itemgetter(1)) == (1, 5) and min([], default=4) == 4 and sum([0.1] * 10) in (1.0, 0.9999999999999999)
    cached = functools.lru_cache(lambda n: [n])
    assert cached(1) is cached(1) is not cached(2)
    shared = [[1]]
    twins = copy.deepcopy([shared, shared])
    assert twins[0] is twins[1] is not shared and copy.copy(shared)[0] is shared[0]


def check_formats():
    assert f"layer{3:02d}_{'a'!r}" == "layer03_'a'" and "up%d_%s" % (2, "x") == "up2_x" and "{1}{0}{n}{{".format(1, 2, n=3) == "213{"
    assert str((1,)) + str([0.5, None, True]) == "(1,)[0.5, None, True]" and "a" < "b" and int(" -12 ") == -12
    assert "a_b_c".split("_", 1) == ["a", "b_c"] and " a  b ".split() == ["a", "b"] and "x2x".strip("x").replace("2", "4") == "4"
    shown = [1, 2]
    print(f"{shown.pop()}"[:0], end="")
    assert shown == [1]


if __name__ == "__main__":
    for name, check in list(globals().items()):
        if name.startswith("check_"):
            check()
