"""Runs chains on real CPU tensors and arrays, and records what happens.

A chain that only moves elements runs on float64 serial numbers, whatever its dtype, so each
element can be traced and no kernel is missing. One marked `typed` runs in its own dtype.
"""

import itertools
import math
import re
import types
import warnings

import einops
import numpy as np
import torch
import torch.nn.functional as F
from cases import is_numpy

warnings.simplefilter("ignore")
torch.set_num_threads(1)

FIRST_SERIAL = 1000  # above any value that padding is filled with

# The first pattern that is found in the step and its exception's message gives the rule.
RULES_BY_MESSAGE = [
    (r"^x\.unfold\(.*, 0\) ", "invalid-step"),
    (r"^F\.fold.*(sliding blocks|divisible)", "shape-mismatch"),
    (r"maximum size for tensor|window.* larger than|sliding blocks", "window-too-large"),
    (r"view size is not compatible", "view-fails"),
    (r"out of bounds for storage", "out-of-bounds"),
    (
        r"only one dimension can|one unknown dim|invalid shape dimension|non-existing",
        "invalid-step",
    ),
    (r"is invalid for input|cannot reshape|don't multiply up|Shape mismatch", "shape-mismatch"),
    (r"expanded size of|number of sizes provided|Wrong shape", "shape-mismatch"),
    (r"sum exactly|equal division|broadcast_to.*(remapped|more dim|scalar)", "shape-mismatch"),
]


class NoAnswer(Exception):
    """The library lacks a kernel for the dtype, so the chain tests nothing."""


def window(x, dim, size, step=1, dilation=1, edge="drop"):
    """The step that PyTorch lacks, from its definition in docs/reference/steps.md."""
    length, extent = x.shape[dim], (size - 1) * dilation + 1
    dim %= x.ndim
    if edge != "pad" and extent > length:
        raise ValueError("window is larger than its axis")
    if edge == "drop":
        return x.unfold(dim, extent, step)[..., ::dilation]
    last = max(length - extent, 0)
    count = -(-last // step) + 1
    if edge == "pad":
        starts = [i * step for i in range(count)]
        x = F.pad(x, [0, 0] * (x.ndim - 1 - dim) + [0, starts[-1] + extent - length])
    elif edge == "shift":
        starts = [min(i * step, last) for i in range(count)]
    else:
        starts = [round(i * last / max(count - 1, 1)) for i in range(count)]
    windows = [x.narrow(dim, start, extent).movedim(dim, -1)[..., ::dilation] for start in starts]
    return torch.stack(windows, dim).clone(memory_format=torch.contiguous_format)


def sliding_window_view(x, shape, axes):
    if isinstance(x, np.ndarray):
        return np.lib.stride_tricks.sliding_window_view(x, shape, axes)
    for size, axis in zip(shape, [range(x.ndim)[axis] for axis in axes]):
        x = x.unfold(axis, size, 1)
    return x


def pad(x, amounts, mode="constant", value=None):
    """F.pad with the mode that Mullion adds."""
    if mode != "symmetric":
        return F.pad(x, amounts, mode, value)
    for axis, before, after in zip(range(-1, -99, -1), amounts[::2], amounts[1::2]):
        size = x.shape[axis]
        front, back = x.narrow(axis, 0, before), x.narrow(axis, size - after, after)
        x = torch.cat([front.flip(axis), x, back.flip(axis)], axis)
    return x.clone(memory_format=torch.contiguous_format)


FUNCTIONAL = types.SimpleNamespace(**vars(F) | {"pad": pad})
NAMES = {"torch": torch, "F": FUNCTIONAL, "np": np, "einops": einops, "rearrange": einops.rearrange}
NAMES |= {"window": window, "sliding_window_view": sliding_window_view}


def default_sizes(chain):
    return {name: param["default"] for name, param in chain.get("params", {}).items()}


def input_layout(chain, sizes):
    given = chain["input"]
    shape = [sizes.get(size, size) for size in given["shape"]]
    if "strides" in given:
        return shape, given["strides"]
    if given.get("layout") == "channels_last":
        memory_format = torch.channels_last if len(shape) == 4 else torch.channels_last_3d
        return shape, torch.empty(shape, memory_format=memory_format).stride()
    if given.get("layout") == "column_major":
        return shape, torch.empty(shape[::-1]).stride()[::-1]
    return shape, torch.empty(shape).stride()


def random_values(count, dtype):
    """Small enough for every cast to be defined, and fractional where the dtype allows."""
    values = torch.rand(count, 2, generator=torch.Generator().manual_seed(count)) * 100
    if dtype.is_complex:
        return torch.view_as_complex(values).to(dtype)
    return (
        values[:, 0] > 50
        if dtype == torch.bool
        else values[:, 0].to(dtype).clone(memory_format=torch.contiguous_format)
    )


def make_input(chain, sizes):
    """The storage, as a flat tensor, and the input that lies in it."""
    shape, strides = input_layout(chain, sizes)
    span = 0 if 0 in shape else 1 + sum((n - 1) * s for n, s in zip(shape, strides))
    if chain.get("typed"):
        storage = random_values(span, getattr(torch, chain["input"]["dtype"]))
    else:
        storage = torch.arange(FIRST_SERIAL, FIRST_SERIAL + span, dtype=torch.float64)
    x = storage.as_strided(shape, strides)
    if is_numpy(chain):
        flat = storage.numpy()
        x = np.lib.stride_tricks.as_strided(flat, shape, [s * flat.itemsize for s in strides])
    return storage, x


def wraps_unwritten_memory(step, shape, sizes):
    """PyTorch lets circular padding be longer than what a crop leaves, and copies rubbish."""
    found = re.fullmatch(r"F\.pad\(x, (.*), mode='circular'\)", step)
    amounts = eval(found.group(1), dict(sizes)) if found else ()
    pairs = zip(shape[::-1], amounts[::2], amounts[1::2])
    return any(size + min(a, 0) + min(b, 0) < max(a, b, 0) <= size for size, a, b in pairs)


def apply(step, x, first, sizes):
    """The step's result, or the rule for what it raises."""
    if wraps_unwritten_memory(step, x.shape, sizes):
        raise NoAnswer(step)
    if "view_as_complex" in step and x.dtype == torch.float16:
        raise NoAnswer("complex32 is not a dtype of Mullion's")
    try:
        result = eval(step, {**NAMES, **sizes, "x": x, "input": first})
    except (
        RuntimeError,
        ValueError,
        IndexError,
        TypeError,
        OverflowError,
        ArithmeticError,
    ) as error:
        message = f"{step} {error}"
        if re.search("not implemented for|does not support|tuple index|list index", message):
            raise NoAnswer(message) from error
        found = (rule for text, rule in RULES_BY_MESSAGE if re.search(text, message, re.DOTALL))
        return next(found, "invalid-step")
    if isinstance(result, np.generic) or getattr(result, "dtype", None) is torch.complex32:
        raise NoAnswer(step)
    return result


def run(chain, steps, sizes):
    """The input and each step's result, and the rule for the step that raises, or None."""
    results = [make_input(chain, sizes)[1]]
    for step in steps:
        result = apply(step, results[-1], results[0], sizes)
        if isinstance(result, str):
            return results, result
        if "as_strided" in step and any("fold(x" in earlier for earlier in steps):
            raise NoAnswer("it could reach into the spare room that F.unfold and F.fold leave")
        results.append(result)
    return results, None


def owner(x):
    while getattr(x, "base", None) is not None:
        x = x.base
    return x


def storage_of(x):
    """What identifies the storage, its length, and the strides and the offset, in elements."""
    if isinstance(x, torch.Tensor):
        storage = x.untyped_storage()
        return storage._cdata, storage.nbytes() // x.itemsize, list(x.stride()), x.storage_offset()
    base = owner(x)
    start = base.data_ptr() if isinstance(base, torch.Tensor) else base.ctypes.data
    strides = [stride // x.itemsize for stride in x.strides]
    return id(base), math.prod(base.shape), strides, (x.ctypes.data - start) // x.itemsize


def effect_of(step, x, before):
    """Whether an alias is the same object is up to the step only for some; `alias` is either."""
    if isinstance(x, np.ndarray) and x.size == 0:
        return None
    if storage_of(x)[0] != storage_of(before)[0]:
        return "copy"
    if isinstance(x, np.ndarray) or not re.search(r"\b(flatten|contiguous|to|rearrange)\(", step):
        return "alias"
    return "same" if x is before else "view"


def describe(chain, x, effect):
    dtype = str(x.dtype).removeprefix("torch.") if chain.get("typed") else chain["input"]["dtype"]
    _, length, strides, offset = storage_of(x)
    # F.unfold and F.fold keep the input's size as spare room, which is a temporary to Mullion.
    elements = {"input": length, "copy": math.prod(x.shape)}.get(effect, 0)
    size = elements * getattr(torch, dtype).itemsize
    return [list(x.shape), strides, offset, dtype, effect, size]


def serials(x):
    return np.asarray(x).astype(np.int64)


def is_traceable(chain, results):
    """Whether each element of the result is a fill or one element of the input, and just one."""
    held = serials(results[0]).ravel() if not chain.get("typed") else None
    return held is not None and len(set(held.tolist())) == held.size


def coverage(results):
    read = serials(results[-1]).ravel()
    elements, counts = np.unique(read[read >= FIRST_SERIAL], return_counts=True)
    if not np.isin(elements, serials(results[0])).all():
        return {}
    return {"coverage": [math.prod(results[0].shape) - len(elements), int(counts.max(initial=0))]}


def differs(chain, sizes, result):
    others, rule = run(chain, chain["same_as"], sizes)
    if rule:
        raise NoAnswer("the other chain raises")
    return not np.array_equal(serials(result), serials(others[-1]))


def record(chain):
    """Each step at the default sizes, and over all allowed sizes the raises and `same_as`."""
    results, rule = run(chain, chain["steps"], default_sizes(chain))
    effects = ["input", *map(effect_of, chain["steps"], results[1:], results)]
    found = {"steps": [describe(chain, x, effect) for x, effect in zip(results, effects)]}
    if not rule and is_traceable(chain, results):
        found |= coverage(results)
    params = chain.get("params", {})
    raises, verdicts, samples = set(), [], []
    for values in itertools.product(*(range(p["min"], p["max"] + 1) for p in params.values())):
        sizes = dict(zip(params, values))
        if params:
            results, rule = run(chain, chain["steps"], sizes)
            samples.append([sizes, [[list(x.shape), storage_of(x)[2]] for x in results]])
        if rule:
            raises.add((len(results), rule))
        elif "same_as" in chain:
            if not is_traceable(chain, results):
                raise NoAnswer("the input's elements overlap")
            verdicts.append(differs(chain, sizes, results[-1]))
    found["raises"] = sorted(map(list, raises))
    if "same_as" in chain:
        found["differs"] = any(verdicts)
    return found | ({"samples": samples} if params else {})
