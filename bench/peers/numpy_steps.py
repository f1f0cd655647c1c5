"""The workloads' PyTorch steps as NumPy users write them: views wherever NumPy has one."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

PAD_MODES = {"constant": "constant", "reflect": "reflect", "replicate": "edge", "circular": "wrap"}


class Array:
    """An ndarray with the methods of a tensor."""

    def __init__(self, data: Any) -> None:
        self.data = data

    def unfold(self, axis: int, size: int, step: int) -> Array:
        windows = sliding_window_view(self.data, size, axis)
        return Array(windows[(slice(None),) * axis + (slice(None, None, step),)])

    def permute(self, *order: int) -> Array:
        return Array(self.data.transpose(order))

    def transpose(self, a: int, b: int) -> Array:
        return Array(self.data.swapaxes(a, b))

    def t(self) -> Array:
        return Array(self.data.T)

    def reshape(self, *shape: int) -> Array:
        return Array(self.data.reshape(shape))

    view = reshape

    def unsqueeze(self, axis: int) -> Array:
        return Array(np.expand_dims(self.data, axis))

    def roll(self, shifts: Sequence[int], axes: Sequence[int]) -> Array:
        return Array(np.roll(self.data, shifts, axes))

    def float(self) -> Array:
        return Array(self.data.astype(np.float32))

    def __mul__(self, other: Any) -> Array:
        return Array(self.data * np.asarray(other, np.float32))

    def __sub__(self, other: Any) -> Array:
        return Array(self.data - np.asarray(other, np.float32))

    def __truediv__(self, other: Any) -> Array:
        return Array(self.data / np.asarray(other, np.float32))

    def flip(self, axis: int) -> Array:
        return Array(np.flip(self.data, axis))


class Functional:
    """The results are views in the result's order, which the caller copies into its buffer."""

    @staticmethod
    def pad(x: Array, amounts: Sequence[int], mode: str = "constant", value: int = 0) -> Array:
        pairs = list(zip(amounts[::2], amounts[1::2]))[::-1]
        widths = [(0, 0)] * (x.data.ndim - len(pairs)) + pairs
        numpy_mode: Any = PAD_MODES[mode]
        fill: Any = {"constant_values": value} if value else {}
        return Array(np.pad(x.data, widths, numpy_mode, **fill))

    @staticmethod
    def unfold(x: Array, size: int, dilation: int = 1, padding: int = 0, stride: int = 1) -> Array:
        reach = (size - 1) * dilation + 1
        windows = Functional.pad(x, [padding] * 4).unfold(2, reach, stride).unfold(3, reach, stride)
        return Array(windows.data[..., ::dilation, ::dilation]).permute(0, 1, 4, 5, 2, 3)

    @staticmethod
    def pixel_unshuffle(x: Array, r: int) -> Array:
        n, c, h, w = x.data.shape
        return x.reshape(n, c, h // r, r, w // r, r).permute(0, 1, 3, 5, 2, 4)

    @staticmethod
    def pixel_shuffle(x: Array, r: int) -> Array:
        n, c, h, w = x.data.shape
        return x.reshape(n, c // r // r, r, r, h, w).permute(0, 1, 4, 2, 5, 3)
