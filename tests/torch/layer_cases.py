"""Random calls of each family of layers. Most are valid, and the rest are off by a little."""

FAMILIES = {}


def family(function):
    FAMILIES[function.__name__] = function
    return function


class Draw:
    def __init__(self, random):
        self.random = random
        self.tensors = {}
        self.counts_bytes = False
        self.dtype = random.choice(["float32"] * 4 + ["float64"])

    def pick(self, *choices):
        return self.random.choice(choices)

    def chance(self, share):
        return self.random.random() < share

    def sizes(self, count, low=1, high=5):
        return [self.random.randint(low, high) for _ in range(count)]

    def size(self, low=1, high=5):
        return self.random.randint(low, high)

    def near(self, size):
        return size + 1 if self.chance(0.03) else size

    def each(self, count, low, high):
        return self.size(low, high) if self.chance(0.5) else tuple(self.sizes(count, low, high))

    def axis(self, rank):
        return self.near(self.size(-rank, rank - 1))

    def tensor(self, shape, dtype=None, plain=False):
        """Names a tensor that is contiguous, channels-last, permuted, sliced or of windows."""
        shape, order = list(shape), list(range(len(shape)))
        kind = "plain" if plain else self.pick("plain", "last", "permuted", "sliced", "windows")
        if kind == "last" and len(shape) > 2:
            order.append(order.pop(1))
        if kind in ("permuted", "sliced"):
            self.random.shuffle(order)
        strides, stride = [0] * len(shape), 1
        for axis in reversed(order):
            strides[axis] = stride
            stride *= max(shape[axis], 1) + (kind == "sliced" and self.chance(0.3))
        if kind == "windows" and len(shape) > 1:
            strides[self.size(0, len(shape) - 2)] = strides[-1]
        if dtype is None:
            dtype = self.pick("float32", "float64", "int64") if self.chance(0.02) else self.dtype
        name = f"t{len(self.tensors)}" if self.tensors else "x"
        self.tensors[name] = (shape, strides, dtype)
        return name

    def maybe(self, shape):
        return self.tensor(shape, plain=True) if self.chance(0.6) else None

    def images(self, count, channels=None):
        batch = self.sizes(self.pick(*[1] * 15, 0, 0, 0, 0, 2), 1, 3)
        return self.tensor([*batch, channels or self.size(), *self.sizes(count, 1, 9)])

    def module(self, name, *arguments):
        mode = self.pick("", ".eval()", ".eval()")
        return f"nn.{name}({', '.join(map(str, arguments))}).to(torch.{self.dtype}){mode}"


@family
def convolution(draw):
    count, groups, each = draw.size(1, 3), draw.pick(1, 1, 2), draw.size(1, 3)
    x = draw.images(count, draw.near(groups * each))
    filters = groups * draw.size(1, 3)
    weight = draw.tensor([draw.near(filters), each, *draw.sizes(count, 1, 4)])
    bias = draw.maybe([draw.near(filters)])
    padding = draw.pick(draw.each(count, 0, 2), draw.each(count, 0, 2), "'same'", "'valid'")
    stride, dilation = draw.pick(1, draw.each(count, 1, 3)), draw.pick(1, draw.each(count, 1, 2))
    return f"F.conv{count}d({x}, {weight}, {bias}, {stride}, {padding}, {dilation}, {groups})"


@family
def transposed_convolution(draw):
    count, groups, each = draw.size(1, 3), draw.pick(1, 1, 2), draw.size(1, 3)
    x = draw.images(count, draw.near(groups * each))
    filters = draw.size(1, 3)
    weight = draw.tensor([groups * each, filters, *draw.sizes(count, 1, 4)])
    bias = draw.maybe([draw.near(filters * groups)])
    stride, padding = draw.each(count, 1, 3), draw.pick(0, draw.each(count, 0, 2))
    extra, dilation = draw.pick(0, draw.each(count, 0, 1)), draw.pick(1, draw.each(count, 1, 2))
    arguments = f"{stride}, {padding}, {extra}, {groups}, {dilation}"
    return f"F.conv_transpose{count}d({x}, {weight}, {bias}, {arguments})"


@family
def convolution_module(draw):
    count, channels = draw.size(1, 3), draw.size(1, 4)
    x = draw.images(count, draw.near(channels))
    shared = (channels, draw.size(), draw.each(count, 1, 3), draw.size(1, 2), draw.size(0, 2))
    if draw.chance(0.3):
        size = draw.pick("", f", output_size={draw.sizes(count, 3, 6)}")
        return f"{draw.module(f'ConvTranspose{count}d', *shared)}({x}{size})"
    mode = draw.pick("zeros", "zeros", "reflect", "replicate", "circular")
    options = f"groups={draw.pick(1, 1, 1, 2)}, padding_mode='{mode}'"
    return f"{draw.module(f'Conv{count}d', *shared, options)}({x})"


@family
def pooling(draw):
    count = draw.size(1, 3)
    x = draw.images(count)
    kernel, stride = draw.each(count, 1, 4), draw.pick(None, draw.each(count, 1, 3))
    options = f"{kernel}, {stride}, {draw.pick(0, draw.each(count, 0, 2))}"
    options += f", ceil_mode={draw.chance(0.5)}"
    name, part = draw.pick("max", "avg"), ""
    if name == "max":
        part = draw.pick("", "", "[0]", "[1]")
        options += f", dilation={draw.pick(1, 1, 2)}, return_indices={bool(part)}"
    if draw.chance(0.3):
        return f"nn.{name.title()}Pool{count}d({options})({x}){part}"
    return f"F.{name}_pool{count}d({x}, {options}){part}"


@family
def adaptive_pooling(draw):
    count, name = draw.size(1, 3), draw.pick("max", "avg")
    x, size = draw.images(count), draw.pick(1, draw.each(count, 1, 6))
    if count == 2 and draw.chance(0.2):
        size = (None, 3)
    if draw.chance(0.3):
        return f"nn.Adaptive{name.title()}Pool{count}d({size})({x})"
    return f"F.adaptive_{name}_pool{count}d({x}, {size})"


@family
def resizing(draw):
    mode = draw.pick("area", "bicubic", "bilinear")
    count = draw.size(1, 3) if mode == "area" else 2
    x = draw.images(count)
    size = draw.pick(f"size={draw.each(count, 1, 9)}", f"scale_factor={draw.pick(0.5, 1.5, 2)}")
    if draw.chance(0.3):
        return f"nn.Upsample({size}, mode='{mode}')({x})"
    return f"F.interpolate({x}, {size}, mode='{mode}', antialias={draw.chance(0.4)})"


@family
def norm(draw):
    shape = draw.sizes(draw.size(2, 5), 1, 4)
    x, channels = draw.tensor(shape), draw.near(shape[1])
    last = [draw.near(size) for size in shape[-draw.size(1, 2) :]]
    axes = draw.near(max(len(shape) - 2, 1)) % 4 or 1
    groups = draw.pick(1, 2, channels)
    return draw.pick(
        lambda: f"{draw.module(f'BatchNorm{axes}d', channels)}({x})",
        lambda: (
            f"{draw.module(f'InstanceNorm{axes}d', channels, f'affine={draw.chance(0.5)}')}({x})"
        ),
        lambda: f"{draw.module('GroupNorm', groups, channels)}({x})",
        lambda: f"{draw.module(draw.pick('LayerNorm', 'RMSNorm'), last)}({x})",
        lambda: f"F.layer_norm({x}, {last}, {draw.maybe(last)}, {draw.maybe(last)})",
        lambda: f"F.group_norm({x}, {groups}, {draw.maybe([channels])})",
        lambda: f"F.normalize({x}, dim={draw.axis(len(shape))})",
    )()


@family
def activation(draw):
    shape = draw.sizes(draw.size(1, 4))
    x, axis = draw.tensor(shape), draw.axis(len(shape))
    in_place = "ReLU ReLU6 SiLU Mish SELU Hardswish Hardsigmoid ELU CELU LeakyReLU Hardtanh Dropout"
    plain = "GELU Softplus Sigmoid Tanh LogSigmoid PReLU Softsign"
    functions = "erf tan asin acos atan sinh cosh expm1 exp2 sinc logit angle isinf"
    other = [draw.pick(1, draw.near(size)) for size in shape[draw.size(0, 1) :]]
    return draw.pick(
        lambda: f"{draw.module(draw.pick(*in_place.split()))}({x})",
        lambda: f"{draw.module(draw.pick(*in_place.split()), 'inplace=True')}({x}.clone())",
        lambda: f"{draw.module(draw.pick(*plain.split()))}({x})",
        lambda: f"{draw.module(draw.pick('Softmax', 'LogSoftmax', 'GLU'), axis)}({x})",
        lambda: f"{x}.softmax({axis}, dtype=torch.float64)",
        lambda: f"F.prelu({x}, {draw.tensor([draw.size()])})",
        lambda: f"{x}.{draw.pick(*functions.split())}()",
        lambda: f"torch.{draw.pick('atan2', 'complex', 'polar')}({x}, {draw.tensor(other)})",
    )()


@family
def statistic(draw):
    shape = draw.sizes(draw.size(1, 4))
    x, axis = draw.tensor(shape), draw.axis(len(shape))
    name = draw.pick("var", "std", "norm", "logsumexp", "argmax", "argmin", "prod")
    index = [draw.size(1, draw.near(size)) for size in shape]
    return draw.pick(
        lambda: f"{x}.{name}(dim={axis}, keepdim={draw.chance(0.5)})",
        lambda: f"torch.{draw.pick('var', 'std', 'norm', 'argmax')}({x})",
        lambda: f"torch.var_mean({x}, {axis})[{draw.size(0, 1)}]",
        lambda: f"{x}.{draw.pick('cumsum', 'argsort')}({axis})",
        lambda: f"{x}.{draw.pick('sort', 'median')}({axis}).{draw.pick('values', 'indices')}",
        lambda: f"torch.{draw.pick('max', 'min')}({x}, {draw.tensor(index)})",
        lambda: f"F.one_hot({draw.tensor(shape, draw.pick('int64', 'int32'))}, 3)",
        lambda: f"{x}.topk({draw.size(1, 3)}, {axis})[{draw.size(0, 1)}]",
        lambda: f"{x}.{draw.pick('triu', 'tril')}()",
        lambda: f"{x}.gather({axis}, {draw.tensor(index, 'int64')})",
    )()


@family
def product(draw):
    rows, inner, columns = draw.sizes(3, 8, 12)
    batch = draw.sizes(draw.size(0, 3), 2, 3)

    def some_batch():
        return [
            draw.pick(1, size, size, draw.near(size)) for size in batch[draw.pick(0, 0, 1, 3) :]
        ]

    draw.counts_bytes = True
    name = draw.pick(*["matmul"] * 5, "mm", "bmm")
    left, right = [*some_batch(), rows, inner], [*some_batch(), draw.near(inner), columns]
    if name != "matmul" and draw.chance(0.9):
        first = [draw.size(1, 3)] if name == "bmm" else []
        left, right = [*first, *left[-2:]], [*first, *right[-2:]]
    elif draw.chance(0.15):
        left, right = draw.pick(([inner], right), (left, [inner]))
        draw.counts_bytes = False
    return f"torch.{name}({draw.tensor(left)}, {draw.tensor(right)})"


@family
def linear(draw):
    shape = draw.sizes(draw.size(1, 4), 2, 6)
    x, features = draw.tensor(shape), draw.near(shape[-1])
    if draw.chance(0.3):
        return f"{draw.module('Linear', features, 3, draw.chance(0.5))}({x})"
    draw.counts_bytes = len(shape) > 1
    weight = draw.tensor([4, features], plain=True)
    return f"F.linear({x}, nn.Parameter({weight}, True), {draw.maybe([draw.near(4)])})"


@family
def einsum(draw):
    sizes = dict(zip("abcdeB", draw.sizes(6, 1, 4), strict=True))
    hidden = draw.sizes(draw.pick(0, 0, 0, 1, 2), 2, 3)
    terms = [
        draw.random.sample(list(sizes), draw.size(1, 4)) for _ in range(draw.pick(1, 2, 2, 2, 3))
    ]
    operands = [draw.tensor(hidden + [draw.near(sizes[a]) for a in term]) for term in terms]
    named = sorted({label for term in terms for label in term})
    dots = "..." if hidden else ""
    equation = ",".join(dots + "".join(term) for term in terms)
    if draw.chance(0.85):
        equation += "->" + dots + "".join(draw.random.sample(named, draw.size(0, len(named))))
    listed = ", ".join(operands)
    return f"torch.einsum('{equation}', {draw.pick(listed, f'[{listed}]')})"


@family
def einsum_copies(draw):
    sizes = dict(zip("abcde", draw.sizes(5, 8, 10), strict=True))
    terms = [draw.random.sample(labels, len(labels)) for labels in ("abce", draw.pick("ade", "de"))]
    result = sorted({label for term in terms for label in term} - {"e"})
    draw.random.shuffle(result)
    draw.counts_bytes = True
    operands = ", ".join(draw.tensor([sizes[a] for a in term]) for term in terms)
    return f"torch.einsum('{','.join(map(''.join, terms))}->{''.join(result)}', {operands})"


@family
def other_product(draw):
    a, b, c, d = draw.sizes(4, 2, 4)
    return draw.pick(
        lambda: f"torch.tensordot({draw.tensor([a, b, c])}, {draw.tensor([b, draw.near(c), d])})",
        lambda: f"torch.tensordot({draw.tensor([a, b, c])}, {draw.tensor([d, b])}, ([1], [-1]))",
        lambda: f"torch.addmm({draw.tensor([c])}, {draw.tensor([a, b])}, {draw.tensor([b, c])})",
        lambda: (
            f"{draw.tensor([a, 1, d])}.baddbmm({draw.tensor([a, b, c])}, {draw.tensor([a, c, d])})"
        ),
    )()


@family
def attention(draw):
    batch = draw.sizes(draw.pick(0, 1, 2, 2, 2, 2, 3), 2, 4)
    length, sources, width = draw.sizes(3, 2, 5)
    shared = [draw.pick(*[size] * 8, 1, 2) for size in batch]
    x = draw.tensor([*batch, length, width])
    key = draw.tensor([*shared, sources, draw.near(width)])
    value = draw.tensor([*shared, sources, draw.pick(width, width, 3)])
    mask = None
    if draw.chance(0.4):
        shape = [*batch[draw.size(0, 3) :], length, draw.near(sources)]
        mask = draw.tensor(shape, draw.pick("bool", draw.dtype))
    shares = len(batch) > 0 and draw.chance(0.2)
    return f"F.scaled_dot_product_attention({x}, {key}, {value}, {mask}, enable_gqa={shares})"


@family
def sequence_module(draw):
    heads, first = draw.size(1, 2), draw.chance(0.5)
    width, shape = heads * 2, draw.sizes(draw.pick(1, 2, 2, 2), 2, 4)
    x = draw.tensor([*shape, draw.near(width)], draw.dtype)
    options = f"batch_first={first}"
    if draw.chance(0.4):
        key = draw.pick(
            x, draw.tensor([*draw.pick(shape, draw.sizes(len(shape), 2, 3)), width], draw.dtype)
        )
        layer = draw.module("MultiheadAttention", width, draw.pick(*[heads] * 9, 3), options)
        return f"{layer}({x}, {key}, {key})[{draw.size(0, 1)}]"
    if draw.chance(0.4):
        layer = draw.module("TransformerEncoderLayer", width, heads, 6, options)
        return draw.pick(f"{layer}({x})", f"nn.TransformerEncoder({layer}, 2)({x})")
    name = draw.pick("LSTM", "GRU", "RNN")
    layer = draw.module(
        name, width, 3, draw.size(1, 2), options, f"bidirectional={draw.chance(0.5)}"
    )
    return f"{layer}({x}){draw.pick('[0]', '[1][0]')}"


@family
def lookup(draw):
    shape = draw.sizes(draw.size(1, 4), 2, 4)
    picked = draw.sizes(draw.size(1, 2), 1, 3)
    if draw.chance(0.15):
        return f"nn.Embedding(5, 3)({draw.tensor(shape, draw.pick('int64', 'int32', 'float32'))})"
    x = draw.tensor(shape)
    if draw.chance(0.15):
        return f"{x}.index_select({draw.axis(len(shape))}, {draw.tensor(picked[:1], 'int64')})"
    if len(shape) == 4 and draw.chance(0.3):
        return f"F.grid_sample({x}, {draw.tensor([draw.near(shape[0]), 3, 2, draw.near(2)])})"

    def positions():
        return draw.tensor([draw.pick(1, draw.near(size)) for size in picked], "int64")

    kinds = [
        positions,
        positions,
        lambda: ":",
        lambda: "0",
        lambda: str([draw.size(0, 2)] * picked[-1]),
    ]
    return f"{x}[{', '.join(draw.pick(*kinds)() for _ in shape[draw.size(0, len(shape) - 1) :])}]"


@family
def spectrum(draw):
    size, hop = draw.size(3, 12), draw.pick(None, draw.size(1, 3), draw.size(1, 3))
    used = draw.pick(size, size, draw.size(3, 12))
    window = f"torch.ones({draw.near(used)}, dtype=torch.{draw.dtype})"
    options = f"{size}, {hop}, {used}, {window}, center={draw.chance(0.7)}"
    batch = draw.sizes(draw.pick(0, 1, 1, 1, 1, 2))
    if draw.chance(0.5):
        mode = draw.pick("reflect", "reflect", "constant", "replicate", "circular")
        options += f", pad_mode='{mode}', onesided={draw.pick(None, None, False)}"
        options += f", return_complex={draw.pick(True, True, True, False, None)}"
        return f"torch.stft({draw.tensor([*batch, draw.size(1, 30)])}, {options})"
    if used == size and draw.chance(0.5):
        dtype = {"float32": "complex64", "float64": "complex128"}[draw.dtype]
        x = draw.tensor([*batch, draw.near(size // 2 + 1), draw.size(2, 6)], dtype)
        return f"torch.istft({x}, {options}, length={draw.pick(None, 20)})"
    x = draw.tensor(draw.sizes(draw.size(2, 4), 2, 5), draw.pick(draw.dtype, "complex64"), True)
    name = draw.pick("fft", "ifft", "rfft", "irfft")
    return draw.pick(f"torch.fft.{name}({x}, dim={draw.axis(2)})", f"torch.fft.{name}2({x})")


@family
def scatter(draw):
    shape = draw.sizes(draw.size(1, 3), 2, 4)
    x, axis = draw.tensor(shape), draw.size(0, len(shape) - 1)
    source = [draw.near(size) for size in shape]
    if draw.chance(0.5):
        name, index = (
            draw.pick("scatter_", "scatter_add_"),
            [draw.near(draw.size(1, 3)) for _ in shape],
        )
    else:
        name, index = draw.pick("index_add_", "index_copy_", "index_add"), [draw.size()]
        source[axis] = draw.near(index[0])
    return f"{x}.clone().{name}({axis}, {draw.tensor(index, 'int64')}, {draw.tensor(source)})"


@family
def arrays(draw):
    a, b, c, d = draw.sizes(4, 2, 4)
    x = draw.tensor([a, b, c]) + ".numpy()"

    def array(*shape):
        return draw.tensor([draw.near(size) for size in shape]) + ".numpy()"

    result = "".join(draw.random.sample("abd", 3))
    return draw.pick(
        lambda: f"{x} @ {array(c, d)}",
        lambda: f"np.dot({x}, {draw.pick(lambda: array(c), lambda: array(c, d))()})",
        lambda: f"np.tensordot({x}, {array(b, c, d)})",
        lambda: f"np.tensordot({x}, {array(d, b)}, (1, -1))",
        lambda: f"np.einsum('abc,cd->{result}', {x}, {array(c, d)})",
        lambda: f"{x}.{draw.pick('std', 'var', 'argmax', 'argmin')}({draw.axis(3)})",
    )()
