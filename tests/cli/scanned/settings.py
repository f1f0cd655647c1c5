"""Working window code, with the many places in which a file can state its sizes.

A comment `accepts: TEXT` says that the condition on the sides has the text, so the stated size was used.
"""

# ruff: noqa: E501
# fmt: off
import functools
import math
from collections.abc import Sequence
from typing import Callable

import elsewhere
import numpy as np
import torch
import torch.nn as nn
import torch.nn.functional as F
from einops import rearrange
from einops.layers.torch import Rearrange
from timm.layers import to_2tuple

SIDES = [
    3,
    5,
]
WIDE, TALL = 6, 7
if __name__ == "__main__":
    SIDES = None


def blocks(x, rows, columns):
    n, c, h, w = x.shape
    return x.view(n, c, h // rows, rows, w // columns, columns).permute(0, 2, 4, 1, 3, 5)


class Columns(nn.Module):
    def __init__(self, kernel_size=3, stride=2):
        super().__init__()
        self.stride = stride
        self.cut = nn.Unfold(kernel_size, stride=self.stride)
        self.border = nn.ZeroPad2d(1)
        self.spread = nn.PixelShuffle(2)
        self.project = elsewhere.Projection()

    def forward(self, x):
        return self.project(self.cut(self.border(self.spread(x))))


class Embedding(nn.Module):
    def __init__(self, patch=5):
        super().__init__()
        self.to_tokens = Rearrange("b c (h p1) (w p2) -> b (h w) (p1 p2 c)", p1=patch, p2=patch)

    def forward(self, image):  # accepts: % 5 == 0
        return self.to_tokens(image)


class Paired(nn.Module):
    def __init__(self, window_size):
        super().__init__()
        self.window_size = to_2tuple(window_size)

    def forward(self, x):  # accepts: h % 11 == 0
        n, c, h, w = x.shape
        kh, kw = self.window_size
        return x.view(n, c, h // kh, kh, w // kw, kw).permute(0, 2, 4, 1, 3, 5)


def make_paired():
    return Paired(window_size=11)


class Base(nn.Module):
    def __init__(self):
        super().__init__()
        self.block = None
        self.block = (3, 7)
        self.shift = 0


class Derived(Base, elsewhere.Mixin):
    def forward(self, x):  # accepts: w % 7 == 0
        n, c, h, w = x.shape
        x = x.roll(self.shift, 2)
        x = x.view(n, c, h // self.block[0], self.block[0], w // self.block[-1], self.block[-1])
        return x.permute(0, 2, 4, 1, 3, 5)


class Fixed:
    tile = 13

    @property
    def side(self):
        return self.tile

    def cut(self, x):  # accepts: h % 13 == 0
        n, c, h, w = x.shape
        k = self.side
        return x.view(n, c, h // k, k, w // k, k).permute(0, 2, 4, 1, 3, 5)


def listed(x, window=SIDES, axis=-1):  # accepts: w % 5 == 0
    n, c, h, w = x.size()
    kh, kw = window
    x = x.view(n, c, h // kh, kh, w // kw, kw).permute(0, 2, 4, 1, 3, 5)
    return x.flatten(-2, axis)


def one_listed(x, window=[9], name="a: 'b'\t\\"):  # noqa: B006  # accepts: >= 9
    return x.unfold(-1, window[0], window[0])


def commented(
    x,
    window=(
        3,  # rows
        3,
    ),
):
    return x.unfold(2, window[0], 1).unfold(3, window[1], 1)


def by_mode(x, size, mode, use_pad, dim):
    if mode == "same" and use_pad:
        x = F.pad(x, (size // 2, size // 2))
    elif mode not in ("same", "valid"):
        raise ValueError(mode)
    return x.unfold(dim, size, 1)


def by_rank(x, size):
    if len(x.shape) == 3:
        return x.unfold(2, size, size)
    if x.ndim != 4:
        raise ValueError("an image or a signal")
    return x.unfold(2, size, size).unfold(3, size, size)


def by_layout(x, size, channels_first: bool):
    if channels_first:
        n, c, h, w = x.shape
        return x.view(n, c, h // size, size, w // size, size).permute(0, 2, 4, 3, 5, 1)
    n, c, d, h, w = x.shape
    return x.view(n, c * d, h // size, size, w // size, size).permute(0, 2, 4, 3, 5, 1)


def from_options(x, options):
    if not options["kernel"]:
        return x
    return x.unfold(dimension=1, size=options["kernel"], step=options["hop"])


def from_config(x, config):
    size = getattr(config, "window_size", 4)
    return x.unfold(-1, size, size) if hasattr(config, "stride") else x.unfold(-1, size, 1)


def tokens_to_windows(x, H, W, window_size):
    B, L, C = x.shape
    assert L == H * W
    x = x.view(B, H // window_size, window_size, W // window_size, window_size, C)
    return x.permute(0, 1, 3, 2, 4, 5).reshape(-1, window_size**2, C)


def tokens_by_resolution(x, resolution, window_size):
    B, L, C = x.shape
    side = resolution // window_size
    x = x.view(B, side, window_size, side, window_size, C)
    return x.permute(0, 1, 3, 2, 4, 5)


def from_a_shape(x, size):
    shape = x.shape
    n, c, h, w = shape
    *_, last = x.shape
    return x.view(n, c, h // size, size, last // size, size).permute([0, 2, 4, 1, 3, 5])


def from_a_tail(x, size):
    h, w = x.shape[2:]
    x = torch.roll(x, (1, 1), (2, 3))
    sizes = (-1, h // size, size, w // size, size)
    return x.reshape(x.shape[0], *sizes).permute(0, 2, 4, 1, 3, 5)


def from_a_pair(x, size, n, h, w):
    rows, columns = h // size, w // size
    x = x.view(int(n), rows, columns, size, size, -1)
    return x.permute(0, 1, 3, 2, 4, 5)


def from_a_grid(x, patch_size, grid):
    rows, columns = grid
    x = x.view(-1, rows, columns, patch_size, patch_size, 3)
    return x.permute(0, 5, 1, 3, 2, 4)


def rows_of(x, size, length):
    windows = x.reshape(2, length // size, size, 3)
    return windows.permute(1, 0, 2, 3)


def of_any_batch(x, size):
    return rearrange(x, "... (h u) (w v) -> ... h w (u v)", u=size, v=size)


def heads_are_no_windows(x, heads):
    x = rearrange(x, "b n (h d) -> b h n d", h=heads)
    return rearrange(x, "b h (t s) d -> b (t s) (h d)", s=2)


def with_a_mask(x: torch.Tensor, size: int, mask=None, norm: Callable = None, strides: Sequence[int] = ()):
    if mask is not None:
        x = x * mask.float()
    if norm:
        x = norm(x)
    return x.unfold(1, size, strides[0] if strides else 1)


def with_a_second_tensor(x, bias, size, num_heads, scale, overlap):
    x = (x + bias.to(x.dtype)) * num_heads
    return x.unfold(-1, size * scale, size - overlap // 2)


def with_layers(x, layers, size):
    for layer in layers:
        x = layer(x)
    return x.unfold(2, size, size)


def with_keywords(x, size):  # a tuple is known to be one from the callee
    return cut_by(x, sides=size)


def cut_by(x, *, sides):
    return x.unfold(2, sides[0], sides[0]).unfold(3, sides[1], sides[1])


def optional(x, size=None, step=None):
    if size is not None and step is not None:
        x = x.unfold(1, size, step)
    return x


def frames_in_numpy(signal, frame_length, hop):
    view = np.lib.stride_tricks.sliding_window_view(signal, frame_length, axis=-1)
    return view[..., ::hop, :]


def made_on_the_spot(x, size):
    return nn.Unfold(size, stride=size)(x)


def timed(function):
    return elsewhere.profile(function)


@timed
def behind_a_decorator(x, size):
    return x.unfold(1, size, size)


@elsewhere.tools.traced(level=2)
def behind_a_foreign_decorator(x, size):
    return x.unfold(1, size, size)


def normalise(x):
    return elsewhere.normalise(x)


Smooth = functools.partial(elsewhere.smooth, radius=2)


def after_helpers(x, size):
    return Smooth(normalise(x)).unfold(2, size, size)


class Stateful:
    def cut(self):
        self.h, self.w = self.image.shape[-2:]
        k = self.config.patch_size
        return self.image.unfold(-2, k, k).unfold(-2, k, k)


class Decoder(nn.Module):
    def forward(self, tokens, cache):
        with elsewhere.session() as session:
            for i, group in enumerate(session.groups):
                i += 1
                cache[i] = group
                p = self.patch_size
                if group:
                    x = elsewhere.run(tokens, cache)
                    x = x[:, 1:].reshape(-1, self.rows, self.columns, p, p, 3)
                    x = x.permute(0, 5, 1, 3, 2, 4)
                    image = x.reshape(-1, 3, self.rows * p, self.columns * p)
                    total = math.prod(image.shape)
                    yield torch.cat([image, cache[total]])

    def twice(self, state):
        while state.next():
            first = state.features.unfold(2, 3, 3)
            size = first.shape[-1]
            second = state.extra.unfold(1, size, size)
            state.keep(first, second.unfold(0, 1, 1))
        return elsewhere.finish(state)


def tiles_of_at_most(image, model, tile=8, overlap_ratio=0.25):
    b, c, h, w = image.shape
    tile = min(tile, h, w)
    out = torch.zeros_like(image)
    if tile > 0:
        for top in range(0, h, max(int(tile * (1 - overlap_ratio)), 1)):
            out[:, :, top : top + tile] = model(image[:, :, top : top + tile])
    return out


def tiles_at(x, starts, model, tile_size):
    out = torch.zeros_like(x)
    for i in range(starts):
        box = (slice(None), slice(i * tile_size, (i + 1) * tile_size))
        out[box] += model(x[box])
    return out


def all_tiles(x, model):
    b, t = x.shape
    return tiles_at(x, -(-t // 4), model, tile_size=4)


def tiles_that_divide(x, model, tile_size=4):
    n, c, h, w = x.shape
    assert h % tile_size == 0 or h == 6
    rows = [model(x[:, :, i : i + tile_size]) for i in range(0, h, tile_size)]
    return torch.cat(rows, 2)
