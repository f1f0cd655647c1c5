/*
 * Library functions and methods, each as the Python that it amounts to. The evaluator runs them as
 * it does a user's code, so they take keywords and symbolic sizes with no work here.
 *
 * A method's name starts with its type. A name that ends with `.get` is an attribute. One that
 * starts with `*` is a helper that many projects define in the same way, from any module.
 */
#include "analyzer/interpreter/eval.h"

/* clang-format off */
const Recipe RECIPES[] = {
    /* Questions about a tensor. */
    {"Tensor.size", "lambda x, dim=None: x.shape if dim is None else x.shape[dim]"},
    {"Tensor.stride", "lambda x, dim=None: x._strides if dim is None else x._strides[dim]"},
    {"Tensor.dim Tensor.ndimension numpy.ndim", "lambda x: x.ndim"},
    {"Tensor.numel Tensor.nelement torch.numel ndarray.size.get", "lambda x: math.prod(x.shape)"},
    {"Tensor.element_size", "lambda x: x.itemsize"},
    {"Tensor.storage_offset", "lambda x: x._offset"},
    {"Tensor.device.get torch.device", "lambda *args: torch.device"},
    {"Tensor.is_contiguous",
     "def is_contiguous(x, memory_format=torch.contiguous_format):\n"
     "    if memory_format != torch.contiguous_format:\n"
     "        mullion.unsupported('`is_contiguous` with this memory format')\n"
     "    return x._contiguous"},
    {"Tensor.is_floating_point torch.is_floating_point", "lambda x: mullion.is_float(x.dtype)"},
    {"Tensor.is_complex torch.is_complex", "lambda x: mullion.is_complex(x.dtype)"},
    {"torch.is_tensor", "lambda x: isinstance(x, torch.Tensor)"},
    {"ndarray.strides.get", "lambda x: tuple(s * x.itemsize for s in x._strides)"},
    {"ndarray.unbind", "lambda x, axis: [x[i] for i in range(len(x))]"},
    {"numpy.shape", "lambda x: x.shape"},
    {"tuple.values.get", "lambda pair: pair[0]"}, /* of `x.max(dim)` */

    /* Layers, and functions that are other steps under a new name. */
    {"torch.nn.Identity", "lambda *args, **kwargs: lambda x: x"},
    {"torch.nn.Sequential",
     "lambda *layers: lambda x: functools.reduce(lambda y, layer: layer(y), layers, x)"},
    {"torch.nn.Unfold", "lambda *args, **kwargs: lambda x: F.unfold(x, *args, **kwargs)"},
    {"torch.nn.Fold", "lambda *args, **kwargs: lambda x: F.fold(x, *args, **kwargs)"},
    {"torch.nn.Flatten", "lambda start_dim=1, end_dim=-1: lambda x: x.flatten(start_dim, end_dim)"},
    {"torch.nn.Unflatten",
     "lambda dim, unflattened_size: lambda x: x.unflatten(dim, unflattened_size)"},
    {"torch.nn.PixelShuffle",
     "lambda upscale_factor: lambda x: F.pixel_shuffle(x, upscale_factor)"},
    {"torch.nn.PixelUnshuffle",
     "lambda downscale_factor: lambda x: F.pixel_unshuffle(x, downscale_factor)"},
    {"mullion.padder",
     "lambda padding, sides, mode, value=None:\n"
     "    lambda x: F.pad(x, mullion.ntuple(sides)(padding), mode, value)"},
    {"torch.nn.ZeroPad1d", "lambda padding: mullion.padder(padding, 2, 'constant')"},
    {"torch.nn.ZeroPad2d", "lambda padding: mullion.padder(padding, 4, 'constant')"},
    {"torch.nn.ZeroPad3d", "lambda padding: mullion.padder(padding, 6, 'constant')"},
    {"torch.nn.ConstantPad1d",
     "lambda padding, value: mullion.padder(padding, 2, 'constant', value)"},
    {"torch.nn.ConstantPad2d",
     "lambda padding, value: mullion.padder(padding, 4, 'constant', value)"},
    {"torch.nn.ConstantPad3d",
     "lambda padding, value: mullion.padder(padding, 6, 'constant', value)"},
    {"torch.nn.ReflectionPad1d", "lambda padding: mullion.padder(padding, 2, 'reflect')"},
    {"torch.nn.ReflectionPad2d", "lambda padding: mullion.padder(padding, 4, 'reflect')"},
    {"torch.nn.ReflectionPad3d", "lambda padding: mullion.padder(padding, 6, 'reflect')"},
    {"torch.nn.ReplicationPad1d", "lambda padding: mullion.padder(padding, 2, 'replicate')"},
    {"torch.nn.ReplicationPad2d", "lambda padding: mullion.padder(padding, 4, 'replicate')"},
    {"torch.nn.ReplicationPad3d", "lambda padding: mullion.padder(padding, 6, 'replicate')"},
    {"einops.layers.torch.Rearrange",
     "lambda pattern, **sizes: lambda x: einops.rearrange(x, pattern, **sizes)"},

    /* Checks and modes. */
    {"torch._assert torch._check *._assert",
     "def _assert(condition, message=''):\n"
     "    if not condition:\n"
     "        mullion.fail(f'the assertion fails: {message}' if isinstance(message, str)\n"
     "                     else 'the assertion fails')"},
    {"torch.jit.is_scripting torch.jit.is_tracing torch.onnx.is_in_onnx_export "
     "torch.compiler.is_compiling torch._C._get_tracing_state", "lambda: False"},
    {"torch.jit.annotate typing.cast", "lambda kind, value: value"},
    {"mullion.ignore", "lambda *args, **kwargs: None"},

    /* Sizes as tuples. */
    {"mullion.ntuple *._ntuple *.to_ntuple",
     "lambda n, name=None: lambda x:\n"
     "    tuple(x) if isinstance(x, (tuple, list, range)) else (x,) * n"},
    {"*._single *.to_1tuple", "lambda x: mullion.ntuple(1)(x)"},
    {"*._pair *.to_2tuple", "lambda x: mullion.ntuple(2)(x)"},
    {"*._triple *.to_3tuple", "lambda x: mullion.ntuple(3)(x)"},
    {"*._quadruple *.to_4tuple", "lambda x: mullion.ntuple(4)(x)"},

    /* Numbers. */
    {"builtins.bool", "lambda value=False: not not value"},
    {"builtins.abs", "lambda n: max(n, -n)"},
    {"builtins.pow", "lambda a, b: a ** b"},
    {"builtins.divmod", "lambda a, b: (a // b, a % b)"},
    {"builtins.sum",
     "def sum(items, start=0):\n"
     "    for item in items:\n"
     "        if isinstance(item, float): mullion.unsupported('`sum` of floats')\n"
     "        start = start + item\n"
     "    return start"},
    {"math.prod tuple.numel",
     "lambda items, *, start=1: functools.reduce(operator.mul, items, start)"},
    {"numpy.prod",
     "def prod(items):\n"
     "    if isinstance(items, (int, float)): return items\n"
     "    return math.prod(items) if len(items) else 1.0"},
    {"math.pow", "lambda a, b: float(a) ** b"},
    {"math.log",
     "lambda n, base=None: mullion.log(n) / (1 if base is None else mullion.log(base))"},
    {"math.gcd",
     "def gcd(a, b):\n"
     "    while b: a, b = b, a % b\n"
     "    return abs(a)"},
    {"math.lcm", "lambda a, b: abs(a * b) // math.gcd(a, b) if a and b else 0"},
    {"numpy.ceil", "lambda n: math.ceil(n) if isinstance(n, int) else float(math.ceil(n))"},
    {"numpy.floor", "lambda n: math.floor(n) if isinstance(n, int) else float(math.floor(n))"},
    {"numpy.log2", "lambda n: math.log2(n)"},
    {"numpy.round numpy.rint", "lambda n: n if isinstance(n, int) else float(round(n))"},
    {"numpy.sqrt", "lambda n: math.sqrt(n)"},
    {"torch.div",
     "def div(a, b, rounding_mode=None):\n"
     "    if rounding_mode == 'floor': return a // b\n"
     "    if rounding_mode == 'trunc': return a // b if a * b >= 0 else -(-a // b)\n"
     "    mullion.unsupported('`torch.div` of numbers without a rounding mode')"},
    {"operator.add", "lambda a, b: a + b"},
    {"operator.mul", "lambda a, b: a * b"},
    {"operator.index int.item", "lambda n: n + 0"},
    {"int.astype float.astype", "lambda n, kind: kind(n)"},
    {"int.bit_length",
     "def bit_length(n):\n"
     "    bits = 0\n"
     "    while abs(n) >= 1 << bits: bits += 1\n"
     "    return bits"},
    {"float.is_integer", "lambda n: n == math.floor(n)"},

    /* Loops. */
    {"builtins.zip",
     "def zip(*groups, strict=False):\n"
     "    groups, rows, row = [iter(group) for group in groups], [], ()\n"
     "    while groups and mullion.has_next(groups[len(row)]):\n"
     "        row += (next(groups[len(row)]),)\n"
     "        if len(row) == len(groups):\n"
     "            rows += [row]\n"
     "            row = ()\n"
     "    if strict and (row or any([mullion.has_next(group) for group in groups])):\n"
     "        mullion.fail('the arguments of `zip` differ in length')\n"
     "    return iter(rows)"},
    {"builtins.enumerate",
     "def enumerate(items, start=0):\n"
     "    items = tuple(items)\n"
     "    return ((start + i, items[i]) for i in range(len(items)))"},
    {"builtins.reversed", "lambda items: iter(tuple(items)[::-1])"},
    {"builtins.map", "lambda function, *groups: (function(*items) for items in zip(*groups))"},
    {"builtins.filter", "lambda test, items: (item for item in items if (test or bool)(item))"},
    {"builtins.sorted",
     "def sorted(items, key=None, reverse=False):\n"
     "    result, key = [], key or (lambda item: item)\n"
     "    for item in mullion.members(items):\n"
     "        at = len(result)\n"
     "        while at and (key(result[at - 1]) < key(item) if reverse\n"
     "                      else key(item) < key(result[at - 1])):\n"
     "            at -= 1\n"
     "        result.insert(at, item)\n"
     "    return result"},
    {"functools.reduce",
     "def reduce(function, items, *start):\n"
     "    result, *rest = *start, *items\n"
     "    for item in rest: result = function(result, item)\n"
     "    return result"},
    {"functools.partial",
     "lambda function, *given, **named:\n"
     "    lambda *args, **kwargs: function(*given, *args, **{**named, **kwargs})"},
    {"itertools.chain", "lambda *groups: (item for group in groups for item in group)"},
    {"itertools.chain.from_iterable", "lambda groups: itertools.chain(*groups)"},
    {"itertools.repeat", "lambda item, times: iter([item] * times)"},
    {"itertools.product",
     "def product(*groups, repeat=1):\n"
     "    rows = [()]\n"
     "    for group in [tuple(group) for group in groups] * repeat:\n"
     "        rows = [row + (item,) for row in rows for item in group]\n"
     "    return iter(rows)"},

    /* Lists, dicts and strings. */
    {"list.append", "def append(items, item): items[len(items):] = [item]"},
    {"list.extend", "def extend(items, more): items[len(items):] = more"},
    {"list.insert", "def insert(items, index, item): items[index:index] = [item]"},
    {"list.reverse", "def reverse(items): items[:] = items[::-1]"},
    {"list.sort", "def sort(items, **order): items[:] = sorted(items, **order)"},
    {"list.remove", "def remove(items, item): del items[items.index(item)]"},
    {"list.copy", "lambda items: items[:]"},
    {"list.pop",
     "def pop(items, index=-1):\n"
     "    item = items[index]\n"
     "    del items[index]\n"
     "    return item"},
    {"list.count tuple.count", "lambda items, wanted: sum([item == wanted for item in items])"},
    {"list.index tuple.index str.index",
     "def index(items, wanted):\n"
     "    width = len(wanted) if isinstance(items, str) else 0\n"
     "    if isinstance(items, str) and not width: return 0\n"
     "    for i in range(len(items)):\n"
     "        if (items[i:i + width] if width else items[i]) == wanted: return i\n"
     "    mullion.fail(f'{wanted} is not in {items}')"},
    {"builtins.dict",
     "lambda pairs=(), **named:\n"
     "    {**(pairs if isinstance(pairs, dict) else {k: v for k, v in pairs}), **named}"},
    {"dict.get", "lambda table, key, default=None: table[key] if key in table else default"},
    {"dict.keys", "lambda table: tuple(table)"},
    {"dict.values", "lambda table: tuple([table[key] for key in table])"},
    {"dict.items", "lambda table: tuple([(key, table[key]) for key in table])"},
    {"str.format", "lambda text, *args, **kwargs: repr(text)"},
    {"str.startswith", "lambda text, start: text[:len(start)] == start + ''"},
    {"str.endswith", "lambda text, end: text[len(text) - len(end):] == end + ''"},
    {"str.isdigit str.isnumeric",
     "lambda text: text != '' and all([c in '0123456789' for c in text])"},
    {"mullion.read_digits",
     "def read_digits(text):\n"
     "    if not text.isdigit(): mullion.unsupported('reading this string as a number')\n"
     "    return functools.reduce(lambda n, c: 10 * n + '0123456789'.index(c), text, 0)"},
    {"str.join",
     "def join(glue, parts):\n"
     "    first, *rest = tuple(parts) or ('',)\n"
     "    return functools.reduce(lambda text, part: text + glue + part, rest, first)"},
    {"mullion.translate",
     "lambda text, old, new: ''.join([new[old.index(c)] if c in old else c for c in text])"},
    {"str.lower", "lambda text: mullion.translate(\n"
     "    text, 'ABCDEFGHIJKLMNOPQRSTUVWXYZ', 'abcdefghijklmnopqrstuvwxyz')"},
    {"str.upper", "lambda text: mullion.translate(\n"
     "    text, 'abcdefghijklmnopqrstuvwxyz', 'ABCDEFGHIJKLMNOPQRSTUVWXYZ')"},
};
/* clang-format on */

const size_t RECIPE_COUNT = COUNT_OF(RECIPES);
