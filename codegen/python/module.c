/* The module is the same for every layout, but for a few constants at its top. */
#include "codegen/python/python.h"

#include "codegen/entry/scatter.h"

static const char IMPORTS[] =
    "The C file beside this one is compiled on first use, with `CC` and `MULLION_CFLAGS` if they "
    "are\n"
    "set, and kept in `MULLION_CACHE` or the user's cache folder. Arrays and tensors are never "
    "copied:\n"
    "one with another dtype, shape or strides than the spec's is refused.\n"
    "\"\"\"\n"
    "\n"
    "from __future__ import annotations\n"
    "\n"
    "import ctypes\n"
    "import functools\n"
    "import hashlib\n"
    "import importlib\n"
    "import inspect\n"
    "import itertools\n"
    "import math\n"
    "import os\n"
    "import platform\n"
    "import shlex\n"
    "import subprocess\n"
    "import sys\n"
    "import tempfile\n";

static const char BUILDING[] =
    "Array = TypeVar(\"Array\")  # a NumPy array or a PyTorch tensor\n"
    "Sizes = Mapping[str, int]\n"
    "_Shape = tuple[int, ...]\n"
    "\n"
    "\n"
    "def _compile(source: Path, library: Path, commands: list[list[str]]) -> None:\n"
    "    library.parent.mkdir(parents=True, exist_ok=True, mode=0o700)\n"
    "    with tempfile.TemporaryDirectory(dir=library.parent) as folder:\n"
    "        built = Path(folder, library.name)\n"
    "        for command in commands:\n"
    "            arguments = [\"-shared\", \"-fPIC\", str(source), \"-o\", str(built), \"-lm\"]\n"
    "            try:\n"
    "                done = subprocess.run([*command, *arguments], capture_output=True, "
    "check=False)\n"
    "            except OSError as error:\n"
    "                raise RuntimeError(f\"{source.name} needs a C compiler; set CC\") from error\n"
    "            if done.returncode == 0:\n"
    "                built.replace(library)\n"
    "                return\n"
    "    raise RuntimeError(f\"cannot compile "
    "{source}:\\n{done.stderr.decode(errors='replace')}\")\n"
    "\n"
    "\n"
    "@functools.cache\n"
    "def _library() -> ctypes.CDLL:\n"
    "    source = Path(__file__).resolve().with_name(f\"{NAME}.c\")\n"
    "    compiler = shlex.split(os.environ.get(\"CC\") or \"cc\")\n"
    "    choices = [\"-O2 -march=native -fopenmp\", \"-O2 -march=native\", \"-O2\"]\n"
    "    if \"MULLION_CFLAGS\" in os.environ:\n"
    "        choices = [os.environ[\"MULLION_CFLAGS\"]]\n"
    "    commands = [[*compiler, \"-std=c11\", *shlex.split(flags)] for flags in choices]\n"
    "    # The machine is part of the key, since a home folder may be shared among unlike ones.\n"
    "    key = [source.read_bytes(), source.with_suffix(\".h\").read_bytes(), commands, "
    "platform.node()]\n"
    "    user_cache = os.environ.get(\"XDG_CACHE_HOME\") or Path(\"~/.cache\").expanduser()\n"
    "    cache = Path(os.environ.get(\"MULLION_CACHE\") or Path(user_cache, "
    "\"mullion\")).resolve()\n"
    "    library = cache / f\"{NAME}-{hashlib.sha256(repr(key).encode()).hexdigest()[:16]}.so\"\n"
    "    if not library.exists():\n"
    "        _compile(source, library, commands)\n"
    "    return ctypes.CDLL(str(library))\n"
    "\n"
    "\n"
    "def _call(function: str, result: Any, *arguments: Any) -> Any:\n"
    "    \"\"\"Calls NAME_function. A plain int is passed as a size_t.\"\"\"\n"
    "    callee = getattr(_library(), f\"{NAME}_{function}\")\n"
    "    callee.restype = result\n"
    "    return callee(*(ctypes.c_size_t(a) if isinstance(a, int) else a for a in arguments))\n"
    "\n"
    "\n"
    "def _run(function: str, *arguments: Any) -> None:\n"
    "    status = _call(function, ctypes.c_int, *arguments)\n"
    "    if status != 0:\n"
    "        message = _call(\"strerror\", ctypes.c_char_p, ctypes.c_int(status)).decode()\n"
    "        raise ValueError(f\"{NAME}_{function}: {message}\")\n";

static const char VIEWS[] =
    "class _View(NamedTuple):\n"
    "    address: ctypes.c_void_p\n"
    "    shape: _Shape\n"
    "    strides: _Shape  # in elements\n"
    "\n"
    "\n"
    "def _is_tensor(array: Any) -> bool:\n"
    "    return \"torch\" in sys.modules and isinstance(array, sys.modules[\"torch\"].Tensor)\n"
    "\n"
    "\n"
    "def _numpy_dtype(dtype: str) -> str:\n"
    "    return \"uint16\" if dtype == \"bfloat16\" else dtype  # NumPy has none, so it holds the "
    "bits\n"
    "\n"
    "\n"
    "def _view(array: Any, role: str, dtype: str, writes: bool = False) -> _View:\n"
    "    if _is_tensor(array):\n"
    "        torch = sys.modules[\"torch\"]\n"
    "        if array.device.type != \"cpu\" or array.layout != torch.strided:\n"
    "            raise TypeError(f\"{role} must be a dense tensor on the CPU\")\n"
    "        if array.is_conj() or array.is_neg():\n"
    "            raise ValueError(f\"{role} is a lazy view; call resolve_conj() and "
    "resolve_neg()\")\n"
    "        if array.requires_grad and torch.is_grad_enabled():\n"
    "            raise ValueError(f\"{role} requires a gradient, which would be lost; call "
    "detach()\")\n"
    "        found = str(array.dtype).removeprefix(\"torch.\")\n"
    "        address, strides = array.data_ptr(), tuple(array.stride())\n"
    "    elif \"numpy\" in sys.modules and isinstance(array, sys.modules[\"numpy\"].ndarray):\n"
    "        if not array.flags.aligned or any(step % array.itemsize for step in array.strides):\n"
    "            raise ValueError(f\"{role} is not aligned to its elements\")\n"
    "        if writes and not array.flags.writeable:\n"
    "            raise ValueError(f\"{role} is read-only\")\n"
    "        found, dtype = str(array.dtype), _numpy_dtype(dtype)\n"
    "        address, strides = array.ctypes.data, tuple(s // array.itemsize for s in "
    "array.strides)\n"
    "    else:\n"
    "        raise TypeError(f\"{role} must be a NumPy array or a tensor, not "
    "{type(array).__name__}\")\n"
    "    if found != dtype:\n"
    "        raise TypeError(f\"{role} must be {dtype}, not {found}\")\n"
    "    # An empty tensor has no address, and the C functions refuse a null pointer.\n"
    "    return _View(ctypes.c_void_p(address or 64), tuple(array.shape), strides)\n"
    "\n"
    "\n"
    "def _require(view: _View, role: str, shape: _Shape, strides: _Shape | None = None) -> None:\n"
    "    if strides is None:\n"
    "        strides = tuple(math.prod(shape[axis + 1 :]) for axis in range(len(shape)))\n"
    "    if view.shape != shape:\n"
    "        raise ValueError(f\"{role} must have shape {shape}, not {view.shape}\")\n"
    "    if 0 not in shape and any(n > 1 and a != b for n, a, b in zip(shape, view.strides, "
    "strides)):\n"
    "        raise ValueError(f\"{role} must have strides {strides}, in elements, not "
    "{view.strides}\")\n"
    "\n"
    "\n"
    "def _empty(like: Any, shape: _Shape, dtype: str) -> Any:\n"
    "    if _is_tensor(like):\n"
    "        return like.new_empty(shape, dtype=getattr(sys.modules[\"torch\"], dtype))\n"
    "    return sys.modules[\"numpy\"].empty(shape, _numpy_dtype(dtype))\n";

static const char SIZES[] =
    "class _Layout:\n"
    "    \"\"\"The layout at one choice of sizes, each given, read off the input, or its "
    "default.\"\"\"\n"
    "\n"
    "    def __init__(self, given: Sizes | None, view: _View | None = None) -> None:\n"
    "        self.sizes = dict(given or {})\n"
    "        for name in self.sizes.keys() - set(SIZES):\n"
    "            raise ValueError(f\"{NAME} has no size {name!r}; it has {SIZES}\")\n"
    "        if view and len(view.shape) != _SRC_RANK:\n"
    "            raise ValueError(f\"the input must have {_SRC_RANK} axes, not "
    "{len(view.shape)}\")\n"
    "        for name in SIZES:\n"
    "            if name not in self.sizes and view and name in _READ_OFF:\n"
    "                field, axis, factor, offset = _READ_OFF[name]\n"
    "                self.sizes[name] = (getattr(view, field)[axis] - offset) // factor\n"
    "            elif name not in self.sizes and name not in _DEFAULTS:\n"
    "                raise ValueError(f\"the size {name} has no default; pass sizes={{{name!r}: "
    "...}}\")\n"
    "        self.sizes = {**_DEFAULTS, **self.sizes}\n"
    "        values = [self.sizes[name] for name in SIZES]\n"
    "        self.first = [(ctypes.c_int64 * len(values))(*values)] if values else []\n"
    "        if values and (\n"
    "            list(self.first[0]) != values or _call(\"validate\", ctypes.c_int, *self.first)\n"
    "        ):\n"
    "            raise ValueError(f\"{NAME} does not allow the sizes {self.sizes}\")\n"
    "\n"
    "    def length(self, function: str) -> int:\n"
    "        return int(_call(function, ctypes.c_size_t, *self.first))\n"
    "\n"
    "    def numbers(self, function: str) -> _Shape:\n"
    "        numbers = (ctypes.c_int64 * 64)()\n"
    "        return tuple(numbers[: _call(function, ctypes.c_int, *self.first, numbers)])\n"
    "\n"
    "    def window_shape(self) -> _Shape:\n"
    "        shape, length = self.numbers(\"dst_shape\"), self.length(\"window_len\")\n"
    "        start = max(len(shape) - _WINDOW_RANK, 0)\n"
    "        if math.prod(shape[start:]) != length:  # the rank depends on the sizes\n"
    "            start = next(a for a in range(len(shape) + 1) if math.prod(shape[a:]) == length)\n"
    "        return shape[start:]\n"
    "\n"
    "\n"
    "def _input(array: Any, role: str, sizes: Sizes | None, writes: bool) -> tuple[_View, "
    "_Layout]:\n"
    "    view = _view(array, role, SRC_DTYPE, writes)\n"
    "    layout = _Layout(sizes, view)\n"
    "    _require(view, role, layout.numbers(\"src_shape\"), layout.numbers(\"src_strides\"))\n"
    "    return view, layout\n"
    "\n"
    "\n"
    "def sizes_of(x: Any, sizes: Sizes | None = None) -> dict[str, int]:\n"
    "    \"\"\"The sizes that an input stands for. `sizes` gives those that its shape does not "
    "show.\"\"\"\n"
    "    return _input(x, \"x\", sizes, writes=False)[1].sizes\n"
    "\n"
    "\n"
    "def dst_shape(sizes: Sizes | None = None) -> tuple[int, ...]:\n"
    "    \"\"\"The shape of the whole result.\"\"\"\n"
    "    return _Layout(sizes).numbers(\"dst_shape\")\n"
    "\n"
    "\n"
    "def window_count(sizes: Sizes | None = None) -> int:\n"
    "    \"\"\"How many windows the result has.\"\"\"\n"
    "    return _Layout(sizes).length(\"window_count\")\n"
    "\n"
    "\n"
    "def origin(window: int, sizes: Sizes | None = None) -> tuple[int, ...]:\n"
    "    \"\"\"Where in the input a window's first element is; outside it if that is "
    "padding.\"\"\"\n"
    "    layout, index = _Layout(sizes), (ctypes.c_int64 * (_SRC_RANK + 1))()\n"
    "    if not 0 <= window < layout.length(\"window_count\"):\n"
    "        raise IndexError(f\"there is no window {window}\")\n"
    "    _run(\"origin\", *layout.first, ctypes.c_size_t(window), index)\n"
    "    return tuple(index[:_SRC_RANK])\n";

static const char GATHERS[] =
    "def _gather(x: Any, window_range: range | None, out: Any, sizes: Sizes | None) -> Any:\n"
    "    view, layout = _input(x, \"x\", sizes, writes=False)\n"
    "    shape, total = layout.numbers(\"dst_shape\"), layout.length(\"window_count\")\n"
    "    first, count = 0, total\n"
    "    if window_range is not None:\n"
    "        if not 0 <= window_range.start <= window_range.stop <= total:\n"
    "            raise IndexError(f\"there are {total} windows, and {window_range} is not among "
    "them\")\n"
    "        first, count = window_range.start, len(window_range)\n"
    "        shape = (count, *layout.window_shape())\n"
    "    out = _empty(x, shape, DST_DTYPE) if out is None else out\n"
    "    target = _view(out, \"out\", DST_DTYPE, writes=True)\n"
    "    _require(target, \"out\", shape)\n"
    "    source = (view.address, layout.length(\"src_len\"))\n"
    "    _run(\"gather_range\", *layout.first, *source, first, count, target.address, "
    "math.prod(shape))\n"
    "    return out\n"
    "\n"
    "\n"
    "def gather(x: Array, out: Array | None = None, sizes: Sizes | None = None) -> Array:\n"
    "    \"\"\"The chain's result, contiguous, in `out` or in a new array of x's library.\"\"\"\n"
    "    return cast(Array, _gather(x, None, out, sizes))\n"
    "\n"
    "\n"
    "def gather_range(\n"
    "    x: Array, first: int, count: int, out: Array | None = None, sizes: Sizes | None = None\n"
    ") -> Array:\n"
    "    \"\"\"`count` windows from window `first` on, along one leading axis.\"\"\"\n"
    "    return cast(Array, _gather(x, range(first, first + count), out, sizes))\n"
    "\n"
    "\n"
    "def batches(x: Array, batch_size: int, sizes: Sizes | None = None) -> Iterator[Array]:\n"
    "    \"\"\"All the windows in order, each batch in an array of its own. The last may be "
    "shorter.\"\"\"\n"
    "    if batch_size < 1:\n"
    "        raise ValueError(\"a batch holds at least one window\")\n"
    "    sizes = sizes_of(x, sizes)\n"
    "    total = window_count(sizes)\n"
    "    return (\n"
    "        gather_range(x, first, min(batch_size, total - first), sizes=sizes)\n"
    "        for first in range(0, total, batch_size)\n"
    "    )\n";

static const char SCATTER[] =
    "def scatter_add(windows: Any, image: Array, sizes: Sizes | None = None) -> Array:\n"
    "    \"\"\"Adds each element of `windows` to the element of `image` that it was gathered "
    "from.\"\"\"\n"
    "    target, layout = _input(image, \"image\", sizes, writes=True)\n"
    "    view = _view(windows, \"windows\", SRC_DTYPE)\n"
    "    _require(view, \"windows\", layout.numbers(\"dst_shape\"))\n"
    "    source = (view.address, layout.length(\"dst_len\"))\n"
    "    _run(\"scatter_add\", *layout.first, *source, target.address, "
    "layout.length(\"src_len\"))\n"
    "    return image\n";

static const char STITCH[] =
    "def stitch(outputs: Iterable[Array], sizes: Sizes | None = None) -> tuple[Array, int]:\n"
    "    \"\"\"Blends batches of model outputs, in window order, into one image.\n"
    "\n"
    "    Returns the image, and how many of its elements no window covers.\n"
    "    \"\"\"\n"
    "    layout, state = _Layout(sizes), (ctypes.c_int64 * (len(SIZES) + 3))()\n"
    "    tile_len, done, image = layout.length(\"stitch_tile_len\"), 0, None\n"
    "    for tiles in outputs:\n"
    "        view = _view(tiles, \"a batch\", STITCH_DTYPE)\n"
    "        if not view.shape or math.prod(view.shape[1:]) != tile_len:\n"
    "            raise ValueError(f\"a batch must have {tile_len} elements a window, not "
    "{view.shape}\")\n"
    "        _require(view, \"a batch\", view.shape)\n"
    "        if image is None:\n"
    "            image = _empty(tiles, layout.numbers(\"stitch_shape\"), STITCH_DTYPE)\n"
    "            scratch = _empty(tiles, (layout.length(\"stitch_scratch_len\"),), STITCH_DTYPE)\n"
    "            buffers = [_view(buffer, \"a buffer\", STITCH_DTYPE) for buffer in (image, "
    "scratch)]\n"
    "            arguments = [part for b in buffers for part in (b.address, math.prod(b.shape))]\n"
    "            _run(\"stitch_begin\", *layout.first, state, *arguments)\n"
    "        _run(\"stitch_add\", state, view.address, math.prod(view.shape), done, "
    "view.shape[0])\n"
    "        done += view.shape[0]\n"
    "    uncovered = ctypes.c_size_t()\n"
    "    _run(\"stitch_finish\", state, ctypes.byref(uncovered))\n"
    "    return cast(Array, image), uncovered.value\n";

static const char EXAMPLES[] =
    "def _lay_out(storage: Any, layout: _Layout, library: str) -> Any:\n"
    "    \"\"\"An input over a flat NumPy array of numbers.\"\"\"\n"
    "    numpy = importlib.import_module(\"numpy\")\n"
    "    shape, strides = layout.numbers(\"src_shape\"), layout.numbers(\"src_strides\")\n"
    "    if library == \"torch\":\n"
    "        torch = importlib.import_module(\"torch\")\n"
    "        return torch.from_numpy(storage).to(getattr(torch, SRC_DTYPE)).as_strided(shape, "
    "strides)\n"
    "    if SRC_DTYPE == \"bfloat16\":\n"
    "        storage = storage.astype(\"float32\").view(\"uint32\") >> 16\n"
    "    storage = storage.astype(_numpy_dtype(SRC_DTYPE))\n"
    "    return numpy.ndarray(shape, storage.dtype, storage, 0, [s * storage.itemsize for s in "
    "strides])\n"
    "\n"
    "\n"
    "def example_input(sizes: Sizes | None = None, library: str = LIBRARY, seed: int = 0) -> Any:\n"
    "    \"\"\"Random numbers in the input's dtype, shape and strides; `library` is \"torch\" or "
    "\"numpy\".\"\"\"\n"
    "    layout = _Layout(sizes)\n"
    "    generator = importlib.import_module(\"numpy\").random.default_rng(seed)\n"
    "    limit = {\"bool\": 2, \"int8\": 128, \"uint8\": 256}.get(SRC_DTYPE, 2048)\n"
    "    storage = generator.integers(0, limit, layout.length(\"src_len\"), \"int16\")\n"
    "    if SRC_DTYPE.startswith(\"complex\"):\n"
    "        storage = storage + 1j * generator.permutation(storage)\n"
    "    return _lay_out(storage, layout, library)\n"
    "\n"
    "\n"
    "def _as_numpy(array: Any) -> Any:\n"
    "    if not _is_tensor(array):\n"
    "        return array\n"
    "    array = array.detach().cpu().resolve_conj().resolve_neg()\n"
    "    return (array.float() if str(array.dtype) == \"torch.bfloat16\" else array).numpy()\n"
    "\n"
    "\n"
    "def _find_source(run: Callable[[Any], Any], index: _Shape, layout: _Layout, library: str) -> "
    "str:\n"
    "    \"\"\"Finds which input element `run` puts at an index, one bit of its offset at a "
    "time.\"\"\"\n"
    "    offsets = importlib.import_module(\"numpy\").arange(layout.length(\"src_len\"))\n"
    "\n"
    "    def result(storage: Any) -> Any:\n"
    "        return _as_numpy(run(_lay_out(storage, layout, library)))[index]\n"
    "\n"
    "    unset, is_set = result(offsets * 0), result(offsets * 0 + 1)\n"
    "    bits = [result(offsets >> bit & 1) for bit in range(len(offsets).bit_length())]\n"
    "    if unset == is_set or any(bit not in (unset, is_set) for bit in bits):\n"
    "        return \"\"\n"
    "    offset = sum(1 << place for place, bit in enumerate(bits) if bit == is_set)\n"
    "    shape, strides = layout.numbers(\"src_shape\"), layout.numbers(\"src_strides\")\n"
    "    source = [0] * len(shape)\n"
    "    for axis in sorted(range(len(shape)), key=lambda a: -strides[a]):\n"
    "        if shape[axis] > 1 and strides[axis] > 0:\n"
    "            source[axis], offset = divmod(offset, strides[axis])\n"
    "    return f\" (from input{source})\"\n";

static const char MATCHING[] =
    "def _first_difference(got: Any, wanted: Any, rtol: float, atol: float) -> _Shape | None:\n"
    "    \"\"\"A corner if one differs, since a swap of axes is plainest there; else the first "
    "element.\"\"\"\n"
    "    numpy = importlib.import_module(\"numpy\")\n"
    "    differs = numpy.asarray((got != wanted) & ((got == got) | (wanted == wanted)))  # noqa: "
    "PLR0124\n"
    "    if (rtol or atol) and differs.any():\n"
    "        differs = differs & ~numpy.isclose(got, wanted, rtol, atol)\n"
    "    if not differs.any():\n"
    "        return None\n"
    "    corners = itertools.product(*(sorted({0, size - 1}) for size in differs.shape))\n"
    "    first = tuple(int(i) for i in numpy.unravel_index(differs.argmax(), differs.shape))\n"
    "    return next((corner for corner in itertools.islice(corners, 4096) if differs[corner]), "
    "first)\n"
    "\n"
    "\n"
    "def _keywords_of(fn: Callable[..., Any]) -> list[str]:\n"
    "    try:\n"
    "        return list(inspect.signature(fn).parameters)[1:]\n"
    "    except ValueError:  # some built-in functions have no signature\n"
    "        return []\n"
    "\n"
    "\n"
    "def assert_matches(\n"
    "    fn: Callable[..., Any],\n"
    "    sizes: Sizes | None = None,\n"
    "    library: str = LIBRARY,\n"
    "    rtol: float = _RTOL,\n"
    "    atol: float = 0.0,\n"
    ") -> None:\n"
    "    \"\"\"Raises AssertionError unless `fn(x)` is the spec's result, at `sizes` or at all "
    "SAMPLES.\n"
    "\n"
    "    `fn` also gets each size that it has a parameter for, by name.\n"
    "    \"\"\"\n"
    "    if sizes is None and not SAMPLES:\n"
    "        raise ValueError(\"every sample takes over 1 GiB; pass `sizes` to run one all the "
    "same\")\n"
    "    for sample in SAMPLES if sizes is None else [sizes]:\n"
    "        layout = _Layout(sample)\n"
    "        named = {name: layout.sizes[name] for name in _keywords_of(fn) if name in SIZES}\n"
    "        theirs = functools.partial(fn, **named)\n"
    "        ours = functools.partial(gather, sizes=layout.sizes)\n"
    "        where = f\" at {layout.sizes}\" if SIZES else \"\"\n"
    "        for seed in range(8 if layout.length(\"dst_len\") < 1 << 16 else 1):\n"
    "            x = example_input(layout.sizes, library, seed)\n"
    "            wanted, got = ours(x), theirs(x)\n"
    "            for what in (\"shape\", \"dtype\"):\n"
    "                a, b = (str(getattr(array, what, None)) for array in (got, wanted))\n"
    "                if a != b:\n"
    "                    raise AssertionError(f\"the result's {what}{where} is {a}, but should be "
    "{b}\")\n"
    "            got, wanted = _as_numpy(got), _as_numpy(wanted)\n"
    "            index = _first_difference(got, wanted, rtol, atol)\n"
    "            if index is not None:\n"
    "                a, b = (_find_source(run, index, layout, library) for run in (theirs, ours))\n"
    "                raise AssertionError(\n"
    "                    f\"result{list(index)}{where} is {got[index]}{a}, \"\n"
    "                    f\"but should be {wanted[index]}{b}\"\n"
    "                )\n";

/* Larger samples are left to the tests in C, which need not hold the whole result. */
static const Wide MOST_SAMPLE_BYTES = (Wide)1 << 30;

bool python_takes_sample(const Target *target, Point sizes) {
    return variant_bytes_at(target_variant_at(target, sizes), sizes) <= MOST_SAMPLE_BYTES;
}

const char *python_sizes(const Target *target, Point sizes) {
    Text text = {.arena = target->arena};
    for (size_t i = 0; i < target->fields.count; i++) {
        const FreeSize *size = target->fields.items[i].size;
        text_add_format(&text, "%s\"%s\": %s", i ? ", " : "", size->name,
                        str_from_wide(target->arena, sym_evaluate(size->symbol, sizes)));
    }
    return str_format(target->arena, "{%s}", text_string(&text));
}

/* Writes the entry of _READ_OFF if one of the numbers is `factor * size + offset`. */
static bool write_read_off(const FreeSize *size, const char *field, const Sym *numbers, int count,
                           Writer *writer) {
    Sym atom = sym_term(size->symbol, 0).factors[0];
    for (int axis = 0; axis < count; axis++) {
        Sym factor;
        Sym offset;
        if (sym_linear_in(numbers[axis], atom, &factor, &offset) && sym_is_constant(factor) &&
            sym_is_constant(offset) && sym_value(factor) != 0 &&
            sym_value(factor) % size->multiple_of == 0) {
            writer_line(writer, "    \"%s\": (\"%s\", %d, %s, %s),", size->name, field, axis,
                        str_from_wide(writer->text.arena, sym_value(factor) / size->multiple_of),
                        sym_text(offset));
            return true;
        }
    }
    return false;
}

static void write_size_tables(const Target *target, Writer *writer) {
    const Tensor *input = &target->variants.items[0].input->tensor;
    Writer read_off = writer_new(target->arena, NULL);
    Writer defaults = writer_new(target->arena, NULL);
    Text names = {.arena = target->arena};
    for (size_t i = 0; i < target->fields.count; i++) {
        const FreeSize *size = target->fields.items[i].size;
        text_add_format(&names, "%s\"%s\"", i ? ", " : "", size->name);
        if (size->has_default || size->low == size->high) {
            writer_line(
                &defaults, "    \"%s\": %s,", size->name,
                str_from_wide(target->arena, size->has_default ? size->default_value : size->low));
        }
        if (size->low < size->high &&
            !write_read_off(size, "shape", input->shape.sizes, input->shape.rank, &read_off)) {
            write_read_off(size, "strides", input->strides, input->shape.rank, &read_off);
        }
    }
    writer_line(writer, "SIZES: list[str] = [%s]", text_string(&names));
    writer_line(writer, "_DEFAULTS: dict[str, int] = {%s%s}", defaults.text.length ? "\n" : "",
                writer_string(&defaults));
    writer_line(
        writer,
        "# Where the input shows a size: its shape or strides, the axis, a factor and an offset.\n"
        "_READ_OFF: dict[str, tuple[str, int, int, int]] = {%s%s}",
        read_off.text.length ? "\n" : "", writer_string(&read_off));
}

/* Arithmetic in another order, or a taper, may differ by a few roundings. */
static const char *tolerance(const Target *target) {
    static const char *const ROUNDINGS[DTYPE_COUNT] = {
        [DTYPE_FLOAT16] = "1e-3",  [DTYPE_BFLOAT16] = "1e-2",  [DTYPE_FLOAT32] = "1e-6",
        [DTYPE_FLOAT64] = "1e-14", [DTYPE_COMPLEX64] = "1e-6", [DTYPE_COMPLEX128] = "1e-14"};
    const char *relative = ROUNDINGS[target->dst_dtype];
    return relative && target_has_arithmetic(target) ? relative : "0.0";
}

static void write_constants(const Target *target, const StitchPlan *stitch, const Samples *samples,
                            Writer *writer) {
    const Variant *variant = &target->variants.items[0];
    writer_line(writer, "NAME = \"%s\"\nLIBRARY = \"%s\"\nSRC_DTYPE = \"%s\"\nDST_DTYPE = \"%s\"",
                target->name, target->spec->input.numpy ? "numpy" : "torch",
                dtype_name(target->src_dtype), dtype_name(target->dst_dtype));
    if (stitch) {
        writer_line(writer, "STITCH_DTYPE = \"%s\"", dtype_name(stitch->dtype));
    }
    writer_add(writer, "SAMPLES: list[dict[str, int]] = [");
    for (size_t i = 0; i < samples->count; i++) {
        if (python_takes_sample(target, samples->items[i].sizes)) {
            writer_line(writer, "    %s,", python_sizes(target, samples->items[i].sizes));
        }
    }
    writer_add(writer, "]");
    write_size_tables(target, writer);
    writer_line(writer, "_SRC_RANK = %d\n_WINDOW_RANK = %d\n_RTOL = %s\n\n", target->src_rank,
                variant->result->tensor.shape.rank - variant->window_axes, tolerance(target));
}

const char *python_module_text(const Target *target, const StitchPlan *stitch,
                               const Samples *samples) {
    Writer writer = writer_new(target->arena, NULL);
    writer_line(&writer, "# %s\n\"\"\"Runs the layout `%s` on NumPy arrays and CPU tensors.\n\n",
                target_banner(target), target->name);
    writer_add(&writer, IMPORTS);
    writer_line(&writer,
                "from collections.abc import Callable, %sIterator, Mapping\n"
                "from pathlib import Path\n"
                "from typing import Any, NamedTuple, TypeVar, cast\n\n",
                stitch ? "Iterable, " : "");
    write_constants(target, stitch, samples, &writer);
    const char *const parts[] = {BUILDING,
                                 VIEWS,
                                 SIZES,
                                 GATHERS,
                                 scatter_is_offered(target) ? SCATTER : NULL,
                                 stitch ? STITCH : NULL,
                                 EXAMPLES,
                                 MATCHING};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (parts[i]) {
            writer_line(&writer, "%s\n\n", parts[i]);
        }
    }
    return writer_finish(&writer);
}
