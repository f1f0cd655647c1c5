"""Random steps for a tensor of a given shape. Most fit it; now and then one is wrong on purpose."""

import math
import string

DTYPES = "bool int8 int16 int32 int64 uint8 float16 bfloat16 float32 float64 complex64 complex128"
FORMATS = ["contiguous_format", "channels_last", "channels_last_3d", "preserve_format"]


class Dice:
    """Random arguments for one step."""

    def __init__(self, random, shape, is_numpy):
        self.random, self.shape, self.rank, self.is_numpy = (
            random,
            list(shape),
            len(shape),
            is_numpy,
        )
        self.faulty = random.random() < 0.06

    def pick(self, *choices):
        return self.random.choice(choices)

    def between(self, low, high):
        return self.random.randint(low, max(low, high))

    def fault(self):
        """True at most once a step, so that only one rule applies."""
        if self.faulty and self.random.random() < 0.5:
            self.faulty = False
            return True
        return False

    def up_to(self, low, high):
        """In the range, or as a fault, just outside it."""
        return self.pick(low - 1, high + 1) if self.fault() else self.between(low, high)

    def axis(self):
        return self.between(-self.rank, self.rank - 1)

    def any_axis(self):
        return self.up_to(-self.rank, self.rank - 1)

    def axes(self):
        chosen = self.random.sample(range(self.rank), self.between(min(1, self.rank), self.rank))
        return tuple(axis - self.pick(0, self.rank) for axis in chosen)

    def size(self, axis):
        return self.shape[axis] if -self.rank <= axis < self.rank else 1

    def order(self):
        return self.random.sample(range(self.rank), self.rank)

    def divisor(self, size):
        return self.pick(1, *(d for d in range(2, size + 1) if size % d == 0))

    def dtype(self):
        names = DTYPES.replace("bfloat16", "uint16") if self.is_numpy else DTYPES
        return ("np." if self.is_numpy else "torch.") + self.pick(*names.split())


def tuple_text(items):
    return "(" + "".join(f"{item}, " for item in items).rstrip() + ")"


def new_shape(d):
    """Mostly in terms of x's own sizes, so that it keeps fitting when one of them is free."""
    if d.random.random() < 0.3:
        left, sizes = math.prod(d.shape), []
        for _ in range(d.between(0, 3)):
            sizes.append(d.divisor(left))
            left //= sizes[-1]
        sizes.append(left)
        d.random.shuffle(sizes)
    else:
        sizes = []
        for axis, size in enumerate(d.shape):
            name, cut, how = f"x.shape[{axis}]", d.divisor(size), d.between(0, 6)
            if how < 2 and sizes:
                sizes[-1] = f"{sizes[-1]} * {name}"
            elif how == 2:
                sizes += d.pick([f"({name} // {cut})", cut], [cut, f"({name} // {cut})"])
            else:
                sizes += [name, 1] if how == 3 else [name]
    if sizes and d.random.random() < 0.4:
        sizes[d.between(0, len(sizes) - 1)] = -1
    return tuple_text(sizes + [d.pick(2, 3, -1)] if d.fault() else sizes)


def unfold(d):
    axis = d.any_axis()
    size = d.up_to(min(d.pick(0, 1, 1, 1, 1, 1), d.size(axis)), d.size(axis))
    return f"x.unfold({axis}, {size}, {d.up_to(1, 4)})"


def window(d):
    axis, dilation = d.axis(), d.pick(1, 1, 2, 3)
    size = d.between(1, (d.size(axis) - 1) // dilation + 1 + d.pick(0, 0, 0, 0, 1))
    edge = d.pick("drop", "pad", "shift", "spread")
    return f"window(x, {axis}, {size}, {d.between(1, 5)}, dilation={dilation}, edge='{edge}')"


def sliding(d):
    axes = d.axes()[:2]
    sizes = [d.between(1, d.size(axis) + d.fault()) for axis in axes]
    return f"sliding_window_view(x, {tuple(sizes)}, {axes})"


def grid(d):
    """The keywords of F.unfold and F.fold, each a pair."""
    ranges = {"kernel_size": (1, 3), "dilation": (1, 2), "padding": (0, 2), "stride": (1, 3)}
    return {name: (d.between(*ends), d.between(*ends)) for name, ends in ranges.items()}


def keywords(values):
    return ", ".join(f"{name}={value}" for name, value in values.items())


def im2col(d):
    return f"F.unfold(x, {keywords(grid(d))})" if d.rank in (3, 4) or d.fault() else None


def fold(d):
    if d.rank not in (2, 3):
        return None
    values, rows = grid(d), d.divisor(d.shape[-1])
    height = d.divisor(d.shape[-2])
    values["kernel_size"] = (height, d.divisor(d.shape[-2] // height) + d.fault())
    counts = (rows, d.shape[-1] // rows + d.fault())
    image = [
        (count - 1) * step + (size - 1) * dilation + 1 - 2 * padding + d.between(0, step - 1)
        for count, size, dilation, padding, step in zip(counts, *values.values())
    ]
    return f"F.fold(x, {tuple(image)}, {keywords(values)})" if min(image) > 0 else None


def pad(d):
    mode = d.pick("constant", "constant", "reflect", "replicate", "circular")
    count = d.between(0, d.rank) if mode == "constant" or d.fault() else d.rank - d.pick(1, 2)
    amounts = []
    for size in d.shape[::-1][: max(count, 0)]:
        most = {"reflect": size - 1, "circular": size}.get(mode, 3)
        pair = [d.pick(0, d.between(0, min(most, 3))) for _ in range(2)]
        if d.fault():
            pair[d.pick(0, 1)] = d.pick(most + 1, -size - 4)
        elif size > 1 and d.random.random() < 0.25:
            crop = d.pick(-1, -1, -2)
            pair = d.pick([crop, pair[1]], [pair[0], crop], [crop, -1])
        amounts += pair
    option = d.pick("", ", value=1") if mode == "constant" else f", mode='{mode}'"
    return f"F.pad(x, {tuple(amounts)}{option})"


def symmetric_pad(d):
    sizes = d.shape[::-1][: d.between(1, d.rank)]
    amounts = tuple(d.between(0, min(size, 3)) for size in sizes for _ in range(2))
    return f"F.pad(x, {amounts}, mode='symmetric')" if d.rank else None


def index(d):
    items = []
    for size in d.shape[: d.between(0, d.rank)]:
        start, stop = (d.pick("", "", d.between(-size - 1, size + 1)) for _ in range(2))
        step = d.pick("", "", 2, 3, -1 if d.is_numpy or d.fault() else 1, -2 if d.is_numpy else 1)
        items.append(d.pick(":", f"{start}:{stop}:{step}", f"{start}::{step}", None))
        items[-1] = items[-1] or d.up_to(-size, size - 1)
    for extra in ["None", "..."]:
        if d.random.random() < 0.3 or not items:
            items.insert(d.between(0, len(items)), extra)
    return f"x[{', '.join(map(str, items))}]"


def pick(d):
    if not d.rank or 0 in d.shape:
        return None
    axis = d.between(0, d.rank - 1)
    size = d.shape[axis]
    listed = [d.up_to(-size, size - 1) for _ in range(d.between(1, 4))]
    listed = d.pick(listed, listed, list(range(size))[::-1])
    if not d.is_numpy and d.random.random() < 0.15:
        return f"x.index_select({axis}, torch.tensor({[abs(place) for place in listed]}))"
    items = [d.pick(":", ":", ":", "::2", 0) for _ in range(axis)] + [listed]
    return f"x[{', '.join(map(str, items + d.pick([], [], [None])))}]"


def interpolate(d, modes=("nearest", "nearest-exact")):
    if d.rank not in (3, 4, 5) and not d.fault():
        return None
    count = max(d.rank - 2, 1) + d.fault()
    sizes = [d.up_to(1, 9) for _ in range(count)]
    sizes[-1] = d.pick(sizes[-1], d.between(20, 170))
    factors = tuple(d.pick(2, 3, 0.5, 1.5, 0.7, 1.1, 2.05, 1 / 3, 1) for _ in range(count))
    how = d.pick(
        *[f"size={tuple(sizes)}"] * 3,
        f"{sizes[0]}",
        f"scale_factor={factors}",
        f"scale_factor={factors[0]}{d.pick('', '', ', recompute_scale_factor=True')}",
    )
    mode = d.pick(*modes)
    corners = d.pick("", ", align_corners=True") if "linear" in mode or d.fault() else ""
    return f"F.interpolate(x, {how}, mode='{mode}'{corners})"


def interpolate_linearly(d):
    return interpolate(d, [{3: "linear", 5: "trilinear"}.get(d.rank + d.fault(), "bilinear")])


def narrow(d):
    axis = d.any_axis()
    start = d.between(0, d.size(axis) - 1)
    length = d.up_to(d.pick(0, 1, 1, 1, 1), d.size(axis) - start)
    return f"x.narrow({axis}, {start - d.pick(0, d.size(axis))}, {length})"


def expand(d):
    sizes = [d.between(1, 3) for _ in range(d.pick(0, 0, 1, 2))]
    for axis, size in enumerate(d.shape):
        keep = f"x.shape[{axis}]" if d.is_numpy else d.pick(-1, f"x.shape[{axis}]")
        sizes.append(d.between(2, 3) if size == 1 or d.fault() else keep)
    return f"{'np' if d.is_numpy else 'torch'}.broadcast_to(x, {tuple_text(sizes)})"


def as_strided(d):
    sizes = [d.between(1, 3) for _ in range(d.between(0, 4))]
    strides = [d.pick(d.between(0, 5), f"x.stride({d.axis()})" if d.rank else 1) for _ in sizes]
    return f"x.as_strided({tuple(sizes)}, {tuple_text(strides)}{d.pick('', ', 0', ', 2')})"


def byte_strided(d):
    """NumPy checks no bounds, so these are windows that fit."""
    if d.rank == 0 or 0 in d.shape:
        return None
    shape = "x.shape[:-1] + ((x.shape[-1] + 1) // 2, x.shape[-1] // 2 + 1)"
    return f"np.lib.stride_tricks.as_strided(x, {shape}, x.strides + x.strides[-1:])"


def unflatten(d):
    axis = d.axis()
    cut = d.divisor(d.size(axis))
    sizes = d.pick([cut, -1], [-1, cut], [cut, 1, d.size(axis) // cut + d.fault()])
    return f"x.unflatten({axis}, {sizes})"


def pattern(d, function):
    names = list(string.ascii_lowercase[: d.rank])
    left, lengths = names.copy(), {}
    for axis in d.random.sample(range(d.rank), min(d.rank, d.between(0, 2))):
        part = f"{names[axis]}1"
        lengths[part] = d.divisor(d.shape[axis]) + d.fault()
        left[axis] = d.pick(f"({names[axis]} {part})", f"({part} {names[axis]})")
    if d.rank > 1 and "(" not in left[0] + left[1] and d.random.random() < 0.2:
        names[:2] = left[:2] = ["..."]
    if function == "einops.repeat":
        lengths["z"] = d.between(1, 3)
    names += lengths
    d.random.shuffle(names)
    reduction = ""
    if function == "einops.reduce":
        names, reduction = names[1:], f", '{d.pick('sum', 'max')}'"
    right = []
    while names:
        count = d.pick(1, 1, 2, 3)
        group, names = " ".join(names[:count]), names[count:]
        right += [f"({group})" if count > 1 else group] + d.pick([], [], [], [], ["1"], ["()"])
    options = f", {keywords(lengths)}" if lengths else ""
    return f"{function}(x, '{' '.join(left)} -> {' '.join(right)}'{reduction}{options})"


def einsum(d):
    names = string.ascii_lowercase[: d.rank]
    library = "np" if d.is_numpy else "torch"
    order = "".join(names[axis] for axis in d.order())
    hidden = f"...{names[1:]}->{order.replace('a', '...')}"
    return (
        f"{library}.einsum('{d.pick(f'{names}->{order}', order, hidden)}', x)" if d.rank else None
    )


def piece(d):
    axis, count = d.any_axis(), d.between(1, 4)
    cut = d.between(0, d.size(axis))
    lengths = [cut, d.size(axis) - cut + d.fault()]
    calls = [
        f"np.{name}(x, {how}, {axis})"
        for name in ("split", "array_split")
        for how in (count, lengths)
    ]
    if not d.is_numpy:
        calls = [
            f"x.{name}({how}, {axis})"
            for name in ("split", "tensor_split")
            for how in (count, lengths)
        ]
        calls += [f"x.chunk({count}, {axis})", f"x.unbind({axis})"]
    return f"{d.pick(*calls)}[{d.pick(0, -1)}]"


def roll(d):
    axes = tuple(d.axis() for _ in range(d.between(1, 2)))
    shifts = tuple(d.between(-7, 7) for _ in axes)
    arguments = d.pick(f"{shifts}, {axes}", f"{shifts}, {axes}", f"{shifts[0]}")
    return f"{'np' if d.is_numpy else 'torch'}.roll(x, {arguments})" if d.rank else None


def shuffle(d):
    height, width = d.size(-2), d.size(-1)
    squares = [factor for factor in (1, 2, 3) if d.size(-3) % factor**2 == 0]
    step = d.pick(
        f"F.pixel_shuffle(x, {squares[-1] + d.fault()})",
        f"F.pixel_unshuffle(x, {d.divisor(math.gcd(height, width)) + d.fault()})",
        f"F.channel_shuffle(x, {d.divisor(d.size(1)) + d.fault()})",
    )
    return step if d.rank >= 3 or d.fault() else None


def memory_format(d):
    fitting = [FORMATS[0], *({4: FORMATS[1:2], 5: FORMATS[2:3]}.get(d.rank, []) * 2)]
    return "memory_format=torch." + d.pick(*(FORMATS if d.fault() else fitting))


def counts(d, rank):
    return tuple(d.pick(1, 1, 2, 3) for _ in range(rank))


def numpy_pad(d):
    mode = d.pick("constant", "edge", "reflect", "symmetric", "wrap")
    pairs = [(d.pick(0, 0, 1, 2, 7), d.pick(0, 0, 1, 3)) for _ in d.shape]
    fill = (
        d.pick("", ", constant_values=1", ", constant_values=(0, 1)") if mode == "constant" else ""
    )
    return f"np.pad(x, {d.pick(pairs, pairs, 1, (0, 2))}, '{mode}'{fill})" if d.rank else None


def constant(d):
    shape = [d.pick(1, size + d.fault()) for size in d.shape[d.between(0, d.rank) :]]
    if math.prod(shape) not in range(1, 40):
        return None
    whole = d.random.random() < 0.3
    values = [
        d.between(1, 9) if whole else d.between(1, 999) / 100 for _ in range(math.prod(shape))
    ]
    dtype = d.pick("", "", f", dtype={d.dtype()}")
    made = f"{'np.array' if d.is_numpy else 'torch.tensor'}({values}{dtype})"
    return made + d.pick(f".reshape({shape})", f".reshape({shape[::-1]}).T")


def arithmetic(d):
    operand = d.pick(2, 255, 0.5, 127.5, "(1 / 3)", constant(d), constant(d))
    if operand is not None and d.random.random() < 0.1:
        operand = f"({operand} {d.pick(*'+-*/')} 3)"
    sign = d.pick(*"+-*/")
    return operand and d.pick(f"x {sign} {operand}", f"x {sign} {operand}", f"{operand} {sign} x")


def whole_arithmetic(d):
    sign = d.pick("//", "//", ">>", "<<", "&")
    operand = d.pick(1, 2, 3, 7, -3, 9, 300, 0 if d.fault() else 2, 0.3, constant(d))
    if operand is not None and not d.is_numpy and d.random.random() < 0.2:
        return f"x.div({operand}, rounding_mode='{d.pick('floor', 'trunc')}')"
    return None if operand is None else f"x {sign} {operand}"


def function(d):
    name = d.pick("abs", "sqrt", "round", "floor", "ceil", "trunc")
    if d.is_numpy:
        return d.pick(*[f"np.{name}(x)"] * 4, "np.rint(x)", f"x.round({d.pick(1, -1)})")
    return d.pick(*[f"x.{name}()"] * 4, "F.relu(x)", f"x.round(decimals={d.pick(1, -1)})")


def bounds(d):
    if d.random.random() < 0.3:
        return d.pick(constant(d), None), constant(d)
    return d.pick(None, 0, 16, -5, 0.5), d.pick(None, 50, 60.25, 300)


def clamp(d):
    low, high = bounds(d)
    if d.is_numpy:
        return d.pick(f"x.clip({low}, {high})", high and f"np.maximum(x, {high})")
    other = constant(d)
    return d.pick(
        *[f"x.clamp({low}, {high})"] * 3,
        high and f"x.clamp_{d.pick('min', 'max')}({high})",
        other and f"torch.{d.pick('maximum', 'minimum')}(x, {other})",
    )


def taper(d):
    length = d.size(-1) + d.fault()
    if d.is_numpy:
        return f"x * np.{d.pick('hanning', 'hamming', 'blackman', 'bartlett')}({length})"
    name = d.pick("hann", "hamming", "blackman", "bartlett")
    options = d.pick("", ", False", ", periodic=False, dtype=torch.float64")
    return f"x * torch.{name}_window({length}{options})"


def write(d):
    operand = d.pick(1, 3, 0.5, "(1 / 3)", constant(d) or 2)
    name = d.pick("add", "sub", "mul", "truediv", "floordiv", "rshift")
    if d.is_numpy:
        return f"x.__i{name}__({operand})"
    number = d.pick(1, -1, 0.5, 300, -1e9)
    return d.pick(
        *[f"x.__i{name}__({operand})"] * 4,
        *[f"x.{d.pick('sqrt', 'abs', 'neg', 'round', 'floor', 'ceil', 'relu')}_()"] * 2,
        f"x.clamp_({', '.join(map(str, bounds(d)))})",
        *("x.zero_()", f"x.fill_({number})", f"x.masked_fill_(torch.tensor(True), {number})"),
    )


def reduction(d):
    name = d.pick("sum", "mean", "max" if d.is_numpy else "amax")
    return f"x.{name}(axis={d.axes()}, keepdims={d.pick(True, False)})"


# Pairs of a weight and a function that gives a step, or None if it has none for the shape.
SHARED = [
    (8, index),
    (3, pick),
    (9, lambda d: f"x.reshape({new_shape(d)})"),
    (4, lambda d: pattern(d, "rearrange")),
    (1, lambda d: pattern(d, "einops.repeat")),
    (3, expand),
    (3, roll),
    (2, sliding),
    (2, piece),
    (1, einsum),
    (1, lambda d: f"{'np' if d.is_numpy else 'torch'}.atleast_{d.between(1, 3)}d(x)"),
    (1, lambda d: d.pick("x.T", "x.mT", "x.ravel()")),
    (2, lambda d: f"x.swapaxes({d.any_axis()}, {d.axis()})"),
    (1, lambda d: f"x.diagonal({d.between(-2, 2)}, {d.axis()}, {d.axis()})"),
    (2, lambda d: f"x.squeeze({d.pick('', d.any_axis(), d.axes())})"),
]
TORCH = SHARED + [
    (10, unfold),
    (5, window),
    (4, im2col),
    (10, pad),
    (2, symmetric_pad),
    (5, interpolate),
    (2, narrow),
    (3, as_strided),
    (2, unflatten),
    (4, shuffle),
    (8, lambda d: f"x.permute({tuple(d.order() + [0] * d.fault())})"),
    (7, lambda d: f"x.view({new_shape(d)})"),
    (3, lambda d: f"x.flatten({d.between(0, d.rank - 2)}, {d.pick(-1, -1, d.any_axis())})"),
    (2, lambda d: f"x.unsqueeze({d.up_to(-d.rank - 1, d.rank)})"),
    (2, lambda d: f"x.select({d.axis()}, {d.between(-1, 1)})"),
    (2, lambda d: f"x.movedim({d.any_axis()}, {d.axis()})"),
    (2, lambda d: f"x.flip({d.axes()})"),
    (3, lambda d: f"x.contiguous({d.pick('', memory_format(d))})"),
    (5, lambda d: f"x.clone({d.pick('', '', memory_format(d))})"),
    (1, lambda d: d.pick("x.t()", "x.detach()", "x.view_as(input)", "x.reshape_as(input)")),
    (1, lambda d: f"x.{d.pick('repeat', 'tile')}({counts(d, d.rank + d.pick(0, 1, -d.fault()))})"),
    (1, lambda d: f"x.repeat_interleave({d.between(1, 3)}, {d.pick(None, d.axis())})"),
    (1, lambda d: d.pick(f"x.rot90({d.between(-2, 4)})", "x.fliplr()", "x.flipud()")),
]
NUMPY = SHARED + [
    (8, numpy_pad),
    (8, lambda d: f"x.transpose({d.pick('', tuple(d.order()), tuple(d.order()))})"),
    (2, byte_strided),
    (2, lambda d: f"np.moveaxis(x, {d.axis()}, {d.axis()})" if d.rank else None),
    (2, lambda d: f"np.expand_dims(x, {d.pick(d.axis(), (0, -1))})"),
    (3, lambda d: d.pick(f"np.flip(x, {d.axes()})", f"np.rot90(x, {d.between(0, 3)})")),
    (3, lambda d: d.pick("x.copy()", "np.copy(x)", "np.array(x)", "x.flatten()", "x.ravel('F')")),
    (2, lambda d: d.pick("np.ascontiguousarray(x)", "np.asfortranarray(x)", "np.asarray(x)")),
    (1, lambda d: f"x.reshape({new_shape(d)}, order='F')"),
    (1, lambda d: f"np.tile(x, {counts(d, d.between(1, d.rank + 1))})"),
    (1, lambda d: f"x.repeat({d.between(1, 3)}, {d.axis()})" if d.rank else None),
]
TORCH_TYPED = [
    (40, arithmetic),
    (15, lambda d: f"x.to({d.dtype()}{d.pick('', '', ', ' + memory_format(d))})"),
    (8, lambda d: d.pick("x.float()", "x.half()", "x.double()", "x.long()", "-x")),
    (5, lambda d: d.pick("torch.view_as_real(x)", "x.real", "x.imag")),
    (25, lambda d: "torch.view_as_complex(x)" if d.size(-1) == 2 else None),
    (8, fold),
    (12, interpolate_linearly),
    (4, reduction),
    (1, lambda d: pattern(d, "einops.reduce")),
    (6, taper),
    (20, write),
    (12, whole_arithmetic),
    (15, function),
    (12, clamp),
]
NUMPY_TYPED = [
    (30, arithmetic),
    (12, lambda d: f"x.astype({d.dtype()})"),
    (4, reduction),
    (4, taper),
    (10, write),
    (8, whole_arithmetic),
    (10, function),
    (8, clamp),
]


def random_step(random, shape, is_numpy, typed):
    table = NUMPY if is_numpy else TORCH
    if typed:
        table = table + (NUMPY_TYPED if is_numpy else TORCH_TYPED)
    weights, makers = zip(*table)
    while True:
        step = random.choices(makers, weights)[0](Dice(random, shape, is_numpy))
        if step:
            return step
