"""Seeded random chains, and the smaller chains that a failing one can shrink to."""

import math
import re
from random import Random

import oracle
from cases import is_numpy
from steps import DTYPES, Dice, random_step

MAX_ELEMENTS = 4000
LARGE_FACTOR = 100
MAX_RANK = 8
FIRST_SIZE = re.compile(r"(x\.unfold\(|x\.narrow\(|window\(x, )-?\d+|F\.\w+\(|np\.pad|x\[")
POSITIVE_NUMBER = re.compile(
    r"(?<![-\w.])(?<!value=)(?<!values=)(?<!values=\(0, )[1-9]\d*(?![.\d])"
)
ENDS_A_CHAIN = re.compile(r"(zero|fill)_\(|\.(amax|max|reduce)\(")


def enlarge(random, shape):
    """Axes long enough for the kernels' vector loops and tiles."""
    for axis in random.sample(range(len(shape)), len(shape)):
        longer = random.choice([17, 32, 48, 64, 100, 131, 256])
        elements = math.prod(max(size, 1) for size in shape)
        if elements * longer <= LARGE_FACTOR * MAX_ELEMENTS * shape[axis] // 4:
            shape[axis] = longer


def random_input(random, library, typed, large):
    rank = random.choice(
        [0, 1, 1, 2, 2, 2, 3, 3, 3, 3, 4, 4, 4, 4, 4, 4, 5, 5][library == "numpy" :]
    )
    sizes = [1, 1, 2, 2, 3, 4, 4, 5, 6, 8] + [9, 12, 16] * (rank < 4)
    shape = [0 if random.random() < 0.005 else random.choice(sizes) for _ in range(rank)]
    if large:
        enlarge(random, shape)
    dtypes = DTYPES.replace("bfloat16", "uint16") if library == "numpy" else DTYPES
    dtypes += " uint8 float32" * 3 if typed else " uint16 uint32 uint64"
    given = {"shape": shape, "dtype": random.choice(dtypes.split()), "library": library}
    layout = random.choice(["contiguous"] * 3 + ["channels_last"] * 2 + ["column_major", "strided"])
    if layout == "strided" and rank:
        strides, reach = [0] * rank, random.choice([1, 1, 2])
        for axis in random.choice([range(rank)[::-1], random.sample(range(rank), rank)]):
            strides[axis] = reach if random.random() < 0.9 else random.randint(0, 3)
            reach = reach * max(shape[axis], 1) + random.choice([0, 0, 1, 3])
        given["strides"] = strides
    elif layout == "column_major" or (layout == "channels_last" and rank in (4, 5)):
        given["layout"] = layout
    return given


def free_some_sizes(random, chain):
    shape = chain["input"]["shape"]
    chain["params"] = {}
    for name, axis in zip(
        "AB", random.sample(range(len(shape)), random.randint(1, min(2, len(shape))))
    ):
        size, shape[axis] = shape[axis], name
        low = max(size - random.randint(0, 3), min(size, 1))
        chain["params"][name] = {"min": low, "max": size + random.randint(1, 2), "default": size}


def free_an_argument(random, chain):
    """Turns a size, a step or an amount in one of the steps into a parameter."""
    at = random.randrange(len(chain["steps"]))
    step = chain["steps"][at]
    start = FIRST_SIZE.match(step)
    numbers = list(POSITIVE_NUMBER.finditer(step, start.end())) if start else []
    if numbers:
        number = random.choice(numbers)
        value = int(number.group())
        chain["steps"][at] = f"{step[: number.start()]}K{step[number.end() :]}"
        chain["params"]["K"] = {"min": max(value - 2, 1), "max": value + 1, "default": value}


def add_steps(random, chain, count, most_elements):
    """Gives the last result, or None if a step raises."""
    sizes = oracle.default_sizes(chain)
    x = first = oracle.make_input(chain, sizes)[1]
    while len(chain["steps"]) < count:
        step = random_step(random, x.shape, is_numpy(chain), chain.get("typed"))
        try:
            result = oracle.apply(step, x, first, sizes)
        except oracle.NoAnswer:
            continue
        if isinstance(result, str):
            if random.random() < 0.5:
                chain["steps"].append(step)
                return None
        elif math.prod(result.shape) <= most_elements and result.ndim <= MAX_RANK:
            chain["steps"].append(step)
            x = result
            if ENDS_A_CHAIN.search(step):
                break
    return x


def detour(d):
    """Steps that end in the shape that they start from, and may or may not change the contents."""
    axis, shift, shape = d.between(0, d.rank - 1), d.between(1, 5), d.shape
    size = d.divisor(shape[axis])
    order = d.order()
    back = d.pick([order.index(i) for i in range(d.rank)], order)
    return d.pick(
        [f"x.flip({axis})", f"x.flip({d.pick(axis, d.axis())})"],
        [f"x.roll({shift}, {axis})", f"x.roll({d.pick(-shift, -shift, 1)}, {axis})"],
        [f"x.permute({order})", "x.contiguous()", f"x.permute({back})", f"x.reshape({shape})"],
        ["F.pad(x, (2, 1))", d.pick("x[..., 2:-1]", "x[..., 2:-1]", "x[..., 1:-2]")],
        [
            f"x.unfold({axis}, {size}, {size})",
            f"x.movedim(-1, {axis + d.pick(0, 1, 1)})",
            f"x.reshape({shape})",
        ],
    )


def other_chain(random, steps, shape):
    if random.random() < 0.25 and len(steps) > 1:
        at = random.randrange(len(steps) - 1)
        return [*steps[:at], steps[at + 1], steps[at], *steps[at + 2 :]]
    return steps + detour(Dice(random, shape, False))


def random_chain(seed, large, always_typed):
    """A chain and its record, which depend on the seed alone."""
    random = Random(seed)
    while True:
        library, typed = "numpy" if random.random() < 0.15 else "torch", random.random() < 0.25
        typed = typed or always_typed
        chain = {"input": random_input(random, library, typed, large), "steps": []}
        chain |= {"typed": True} if typed else {}
        if chain["input"]["shape"] and random.random() < 0.1:
            free_some_sizes(random, chain)
        most_elements = MAX_ELEMENTS * (LARGE_FACTOR if large else 1)
        x = add_steps(random, chain, random.randint(1, 7), most_elements)
        if "params" in chain and random.random() < 0.6:
            free_an_argument(random, chain)
        if x is not None and x.ndim and library == "torch" and not typed and random.random() < 0.4:
            chain["same_as"] = other_chain(random, chain["steps"], x.shape)
        try:
            return chain, oracle.record(chain)
        except oracle.NoAnswer:
            continue


def without(mapping, key):
    return {name: value for name, value in mapping.items() if name != key}


def smaller_chains(chain, record):
    """Each is the chain with one thing taken out or made smaller."""
    given, steps = chain["input"], chain["steps"]
    if "same_as" in chain:
        yield without(chain, "same_as")
    if "params" in chain:
        value = str(oracle.default_sizes(chain).get("K"))
        fixed = {
            key: [step.replace("K", value) for step in chain[key]]
            for key in ("steps", "same_as")
            if key in chain
        }
        yield without(chain, "params") | fixed | {"input": given | {"shape": record["steps"][0][0]}}
    for count in range(1, len(steps)):
        yield chain | {"steps": steps[:count]}
    for count, (shape, strides, _, dtype, *_) in enumerate(record["steps"][1 : len(steps)], 1):
        later = without(given, "layout") | {"shape": shape, "strides": strides, "dtype": dtype}
        if shape and min(strides) >= 0 and "params" not in chain:
            rest = {key: chain[key][count:] for key in ("steps", "same_as") if key in chain}
            yield chain | rest | {"input": later}
    for key in ("steps", "same_as"):
        for at in range(len(chain.get(key, []))):
            yield chain | {key: chain[key][:at] + chain[key][at + 1 :]}
    for key in given.keys() & {"layout", "strides"}:
        yield chain | {"input": without(given, key)}
    for axis, size in enumerate(given["shape"]):
        if isinstance(size, int) and size > 1:
            for smaller in (size // 2, size - 1):
                shape = [*given["shape"][:axis], smaller, *given["shape"][axis + 1 :]]
                yield chain | {"input": given | {"shape": shape}}


def shrink(chain, record, judge):
    """The smallest chain found that `judge` still has a complaint about, with its record."""
    for smaller in smaller_chains(chain, record):
        try:
            its_record = oracle.record(smaller)
        except oracle.NoAnswer:
            continue
        if judge(smaller, its_record):
            return shrink(smaller, its_record, judge)
    return chain, record
