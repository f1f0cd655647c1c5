"""oneDNN's reorder and OpenCV, for the layouts that they can do. Either may be missing.

Each gives calls that write the result into `out`. The caller keeps those whose result is right.
"""

import contextlib
import ctypes
import functools
from collections.abc import Callable, Iterator
from typing import Any

import torch

try:
    import cv2
except ImportError:
    cv2 = None

Call = Callable[[], object]

DNNL_CPU = DNNL_IN_ORDER = 1
DNNL_SOURCE, DNNL_RESULT = 1, 17
DNNL_MOST_AXES = 12
DNNL_TYPES_OF_SIZE = {1: [6], 2: [1, 2], 4: [3]}  # u8; f16 and bf16; f32
MOST_CHANNELS = 4


def merged_axes(view: torch.Tensor) -> tuple[list[int], list[int]]:
    """The view's sizes and strides, with as few axes as can say it."""
    sizes: list[int] = []
    strides: list[int] = []
    for size, stride in zip(view.shape, view.stride()):
        if sizes and strides[-1] == size * stride:
            sizes[-1] *= size
            strides[-1] = stride
        elif size > 1:
            sizes.append(size)
            strides.append(stride)
    return sizes, strides


@functools.cache
def onednn() -> ctypes.CDLL | None:
    try:
        return ctypes.CDLL("libdnnl.so.3")
    except OSError:
        return None


def versions() -> str:
    library = onednn()
    dnnl = "is missing"
    if library:
        library.dnnl_version.restype = ctypes.POINTER(ctypes.c_int)
        dnnl = ".".join(map(str, library.dnnl_version()[:2]))
    return f"oneDNN {dnnl}, OpenCV {cv2.__version__ if cv2 else 'is missing'}"


class Refused(Exception):
    """oneDNN cannot do it. It takes no source whose windows overlap, for one."""


class Argument(ctypes.Structure):
    _fields_ = (("role", ctypes.c_int), ("memory", ctypes.c_void_p))


def address(tensor: torch.Tensor) -> ctypes.c_void_p:
    return ctypes.c_void_p(tensor.data_ptr())


def reorder(library: ctypes.CDLL, view: torch.Tensor, out: torch.Tensor, dtype: int) -> Call:
    def create(name: str, *arguments: object) -> ctypes.c_void_p:
        handle = ctypes.c_void_p()
        if getattr(library, f"dnnl_{name}")(ctypes.byref(handle), *arguments):
            raise Refused(name)
        return handle

    sizes, strides = merged_axes(view)
    axes = ctypes.c_int64 * DNNL_MOST_AXES
    shape = (len(sizes), axes(*sizes), dtype)
    source = create("memory_desc_create_with_strides", *shape, axes(*strides))
    result = create("memory_desc_create_with_strides", *shape, None)
    engine = create("engine_create", DNNL_CPU, ctypes.c_size_t(0))
    stream = create("stream_create", engine, DNNL_IN_ORDER)
    plan = create("reorder_primitive_desc_create", source, engine, result, engine, None)
    primitive = create("primitive_create", plan)
    arguments = (Argument * 2)(
        Argument(DNNL_SOURCE, create("memory_create", source, engine, address(view))),
        Argument(DNNL_RESULT, create("memory_create", result, engine, address(out))),
    )
    return functools.partial(library.dnnl_primitive_execute, primitive, stream, 2, arguments)


def onednn_calls(view: torch.Tensor, out: torch.Tensor) -> Iterator[Call]:
    library = onednn()
    for dtype in DNNL_TYPES_OF_SIZE.get(view.itemsize, []):
        if library:
            with contextlib.suppress(Refused):
                yield reorder(library, view, out, dtype)


def for_each(function: Callable[[Any, Any], object], sources: Any, results: Any) -> Call:
    pairs = list(zip(sources, results))
    return lambda: [function(source, result) for source, result in pairs]


def opencv_permutations(view: torch.Tensor, x: Any, out: Any) -> Iterator[Call]:
    """For a view that has each element of the array `x` once."""
    sizes, strides = merged_axes(view)
    stored = sorted(range(len(sizes)), key=lambda axis: -strides[axis])
    source = x.reshape([sizes[axis] for axis in stored])
    order = [stored.index(axis) for axis in range(len(sizes))]
    whole, result = (cv2.Mat(array, wrap_channels=False) for array in (source, out.reshape(sizes)))
    yield lambda: cv2.transposeND(whole, order, result)
    if order in ([1, 0], [0, 2, 1]):
        columns, rows = sizes[-2:]
        sources, results = x.reshape(-1, rows, columns), out.reshape(-1, columns, rows)
        yield for_each(cv2.transpose, sources, results)
        if columns <= MOST_CHANNELS:
            yield for_each(lambda a, b: cv2.split(a[None], list(b[:, None])), sources, results)
        if rows <= MOST_CHANNELS:
            yield for_each(lambda a, b: cv2.merge(list(a[:, None]), b[None]), sources, results)


def opencv_image_calls(x: Any, out: Any) -> Iterator[Call]:
    """The turns, flips and changes of channels of images whose channels come last."""
    height, width, channels = x.shape[-3:]
    images = x.reshape(-1, height, width, channels)

    def each(function: Any, code: int, *shape: int) -> Call:
        results = out.reshape(len(images), *shape, -1)
        return for_each(lambda image, result: function(image, code, result), images, results)

    if out.size == x.size:
        yield each(cv2.rotate, cv2.ROTATE_90_CLOCKWISE, width, height)
        yield each(cv2.rotate, cv2.ROTATE_90_COUNTERCLOCKWISE, width, height)
        yield from (each(cv2.flip, code, height, width) for code in (-1, 0, 1))
    if channels >= 3 and out.size in (x.size // channels * 3, x.size // channels * 4):
        codes = (cv2.COLOR_RGB2RGBA, cv2.COLOR_RGB2BGRA, cv2.COLOR_RGB2BGR, cv2.COLOR_RGBA2RGB)
        yield from (each(cv2.cvtColor, code, height, width) for code in codes)


def opencv_calls(view: torch.Tensor | None, x: Any, out: Any) -> Iterator[Call]:
    """`x` and `out` are arrays, and `view` is the result as a view of `x`, if it is one."""
    if not cv2 or x.dtype != out.dtype:
        return
    cv2.setNumThreads(1)
    if view is not None and x.size == out.size:
        yield from opencv_permutations(view, x, out)
    if x.ndim >= 3 and x.shape[-1] <= MOST_CHANNELS:
        yield from opencv_image_calls(x, out)
