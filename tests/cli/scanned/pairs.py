"""Working pairs of a cut and its inverse, in the many ways in which sizes get from one to the other.

A comment `slip: A -> B` marks a slip: with B for A on that line, the pair no longer gives its input back.
"""

# ruff: noqa: E501
# fmt: off
import math

import numpy as np
import torch
import torch.nn as nn
import torch.nn.functional as F
from einops import rearrange


def partition_with_state(x, size):
    n, h, w, c = x.shape
    x = x.view(n, h // size, size, w // size, size, c).transpose(2, 3)
    state = {"side": size, "rows": h, "columns": w}
    return x.reshape(-1, size, size, c), state


def reverse_with_state(windows, state):
    size, h, w = state["side"], state["rows"], state["columns"]
    x = windows.view(-1, h // size, w // size, size, size, windows.shape[-1])
    x = x.permute(0, 1, 3, 2, 4, 5)  # slip: 1, 3, 2, 4 -> 2, 3, 1, 4
    return x.reshape(-1, h, w, x.shape[-1])


def split_grid(x, window_size: tuple[int, int]):
    n, c, h, w = x.shape
    kh, kw = window_size
    x = x.view(n, c, h // kh, kh, w // kw, kw).permute(0, 2, 4, 3, 5, 1)
    return x.reshape(-1, kh, kw, c), (n, h, w)


def merge_grid(windows, window_size: tuple[int, int], batch, height, width):
    kh, kw = window_size
    x = windows.view(batch, height // kh, width // kw, kh, kw, -1)
    x = x.permute(0, 5, 1, 3, 2, 4)  # slip: 1, 3, 2, 4 -> 1, 4, 2, 3
    return x.reshape(batch, -1, height, width)


def split_blocks(x, size):
    n, c, h, w = x.shape
    x = x.view(n, c, h // size, size, w // size, size).permute(0, 2, 4, 1, 3, 5)
    return x.reshape(-1, c, size, size), x.shape[1:3], (h, w)


def merge_blocks(blocks, size, pair):
    h, w = pair
    x = blocks.view(-1, h // size, w // size, blocks.shape[1], size, size)
    return x.permute(0, 3, 1, 4, 2, 5).reshape(-1, blocks.shape[1], h, w)


def split_cells(x, size):
    n, c, h, w = x.shape
    x = x.view(n, c, h // size, size, w // size, size)
    return x.permute(0, 2, 4, 1, 3, 5).reshape(-1, c, size, size)


def merge_cells(cells, size, original_shape):
    n, c, h, w = original_shape
    x = cells.view(n, h // size, w // size, c, size, size)
    x = x.permute(0, 3, 1, 4, 2, 5)  # slip: 1, 4, 2, 5 -> 4, 1, 5, 2
    return x.reshape(n, c, h, w)


def cut_tubes(video, patch_size):
    b, c, t, h, w = video.shape
    pt, ph, pw = patch_size
    x = video.view(b, c, t // pt, pt, h // ph, ph, w // pw, pw)
    return x.permute(0, 2, 4, 6, 1, 3, 5, 7).reshape(b, -1, c * pt * ph * pw)


def join_tubes(tokens, patch_size, num_frames, post_patch_height, post_patch_width):
    pt, ph, pw = patch_size
    b = tokens.shape[0]
    x = tokens.view(b, num_frames, post_patch_height, post_patch_width, -1, pt, ph, pw)
    x = x.permute(0, 4, 1, 5, 2, 6, 3, 7)
    return x.reshape(b, -1, num_frames * pt, post_patch_height * ph, post_patch_width * pw)


def cut_volume(volume, size):
    b, d, h, w, c = volume.shape
    x = volume.view(b, d // size, size, h // size, size, w // size, size, c)
    return x.permute(0, 1, 3, 5, 2, 4, 6, 7).reshape(-1, size**3, c)


def join_volume(windows, size, dims):
    t, h, w = dims
    x = windows.view(-1, t // size, h // size, w // size, size, size, size, windows.size(-1))
    x = x.permute(0, 1, 4, 2, 5, 3, 6, 7)  # slip: 4, 2, 5 -> 5, 2, 4
    return x.reshape(-1, t, h, w, x.size(-1))


def cut_picture(picture: np.ndarray, tile: int):
    h, w, c = picture.shape
    x = picture.reshape(h // tile, tile, w // tile, tile, c)
    return np.transpose(x, (0, 2, 1, 3, 4)).reshape(-1, tile, tile, c)


def join_picture(tiles: np.ndarray, tile: int, tile_grid_height: int, tile_grid_width: int):
    x = tiles.reshape(1, tile_grid_height, tile_grid_width, tile, tile, -1)
    x = x.transpose(0, 1, 3, 2, 4, 5)  # slip: 1, 3, 2, 4 -> 1, 4, 2, 3
    return x.reshape(1, tile_grid_height * tile, tile_grid_width * tile, -1)


def space_to_depth(x, factor=2):
    return rearrange(x, "b c (h u) (w v) -> b (c u v) h w", u=factor, v=factor)


def depth_to_space(x, factor=2):
    x = x.float()
    return rearrange(x, "b (c u v) h w -> b c (h u) (w v)", u=factor, v=factor)  # slip: c u v -> c v u


class Square:
    patch = 4

    def patchify(self, images):
        n, c, side, _ = images.shape
        p = self.patch
        x = images.reshape(n, c, side // p, p, side // p, p)
        return torch.einsum("nchpwq->nhwpqc", x).reshape(n, -1, p * p * c)

    def unpatchify(self, tokens):
        p = self.patch
        h = w = int(tokens.shape[1] ** 0.5)
        x = tokens.reshape(shape=(tokens.shape[0], h, w, p, p, -1))
        x = torch.einsum("nhwpqc->nchpwq", x)  # slip: ->nchpwq -> ->ncphqw
        return x.reshape(x.shape[0], -1, h * p, w * p)


class Codec(nn.Module):
    def __init__(self, patch_size=1):
        super().__init__()
        self.patch_size = int(patch_size)

    @classmethod
    def pack(cls, latents, patch_size=1):
        b, c, h, w = latents.shape
        x = latents.view(b, c, h // patch_size, patch_size, w // patch_size, patch_size)
        return x.permute(0, 2, 4, 1, 3, 5).reshape(b, -1, c * patch_size**2)

    @classmethod
    def unpack(cls, tokens, img_size, patch_size=1):
        h, w = img_size[0] // patch_size, img_size[1] // patch_size
        x = tokens.view(tokens.shape[0], h, w, -1, patch_size, patch_size)
        x = x.permute(0, 3, 1, 4, 2, 5)  # slip: 4, 2, 5 -> 5, 2, 4
        return x.reshape(x.shape[0], -1, *img_size)


def join_square(tokens, patch_size):
    side = round(math.sqrt(tokens.size(1)))
    x = tokens.view(-1, side, side, patch_size, patch_size, 3)
    return x.permute(0, 5, 1, 3, 2, 4).flatten(4).flatten(2, 3)


def unfold_columns(x, kernel):
    return F.unfold(x, kernel, stride=kernel - 1)


def fold_columns(columns, kernel, output_size):
    """Overlaps add up, so this is no inverse, and is not meant to be one."""
    return F.fold(columns, output_size, kernel, stride=kernel - 1)


def split_scaled(x, size):
    n, c, h, w = x.shape
    x = x.view(n, c, h // size, size, w // size, size)
    return x.permute(0, 2, 4, 1, 3, 5) * 2


def merge_scaled(x):
    n, rows, columns, c, size, _ = x.shape
    return x.permute(0, 3, 1, 4, 2, 5).reshape(n, c, rows * size, columns * size)
