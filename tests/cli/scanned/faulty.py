"""Code that a scan can be sure is wrong, each beside one where that would rest on a guess.

A comment names the rule on each line that has a finding. No other line has one.
"""

# ruff: noqa: E501
# fmt: off
import elsewhere
import torch
import torch.nn.functional as F
from torch import nn


def stated_gap(x):
    b, c, t = x.shape
    return x.unfold(2, 3, 5)  # finds: gap


def guessed_gap(x, hop):
    b, c, t = x.shape
    return x.unfold(2, 3, hop + 3)


def stated_tail(x):
    b, c, t = x.shape
    return F.pad(x.repeat(1, 1, 4), (0, 1))[..., :-1].roll(1, 2).unfold(2, 4, 4)


def always_loses(x):
    b, c, t = x.shape
    return x.repeat_interleave(4, 2).unfold(2, 3, 2)  # finds: dropped-edge


def may_lose(x, size):
    b, c, t = x.shape
    return x.repeat_interleave(4, 2).unfold(2, 2 * size + 1, 2)


def crop_of_the_padding(x, size):
    b, c, t = x.shape
    extra = -t % size
    windows = F.pad(x, (0, extra)).unfold(2, size, size)
    return windows.flatten(2)[..., :-extra]  # finds: empty-slice


def crop_by_a_setting(x, size, trim=0):
    b, c, t = x.shape
    return x.unfold(2, size, 1)[:, :, :-trim]


def written_windows(x):
    windows = x.clone().unfold(1, 4, 2)
    return windows.mul_(2)  # finds: overlapping-write


def view_of_one_image(x, size):
    b, c, h, w = x.shape
    x = x.view(b, c, h // size, size, w).permute(1, 0, 2, 3, 4).unfold(4, 1, 1)
    return x.view(c * b, -1)


def view_of_windows(x, size):
    b, c, h, w = x.shape
    x = x.view(b, c, h // size, size, w // size, size).permute(0, 2, 4, 1, 3, 5)
    return x.view(-1, c, size, size)  # finds: view-fails


def columns_as_rows(x, size):
    b, c, h, w = x.shape
    x = x.unfold(2, size, size).unfold(3, size, size)
    return x.reshape(b, c, h, w)  # finds: scrambled-axes


def columns_of_any_height(x, size):
    b, c, h, w = x.shape
    x = x.unfold(2, size, size).unfold(3, size, size)
    return x.reshape(b, c, -1, w)  # finds: scrambled-axes


def side_and_area(x, size, patch_area):
    b, c, h, w = x.shape
    x = x.unfold(2, size, size).unfold(3, size, size)
    return x.reshape(b, c, -1, w // size * patch_area)


def three_may_be_the_channels(x, size):
    b, h, w, c = x.shape
    return x.unfold(1, size, size).unfold(2, size, size).reshape(-1, 3, size, size)


def after_a_layer(x, size):
    b, c, h, w = x.shape
    x = elsewhere.layer(x.unfold(2, size, size).unfold(3, size, size))
    return x.reshape(b, c, h, w)


def windows_twice(x):
    b, t = x.shape
    return x.unfold(1, 8, 8).unfold(2, 2, 2)  # finds: window-of-window


def windows_twice_of_any_rank(x):
    return x.unfold(-1, 8, 8).unfold(-1, 2, 2)


class Sides(nn.Module):
    def forward(self, x):
        b, c, h, w = x.shape
        x = x.unfold(3, self.window, self.window).unfold(2, self.window, self.window)  # finds: transposed-window
        return x.reshape(-1, self.window, self.window)

    def with_two_guesses(self, x):
        b, c, h, w = x.shape
        x = x.unfold(3, self.window, self.window).unfold(2, self.kernel, self.kernel)
        return x.reshape(-1, self.window, self.kernel)


def too_many_axes(x, size):
    b, c, t = x.shape
    return x.unfold(2, size, size).permute(0, 1, 2)  # finds: invalid-step


def too_many_axes_for_a_guess(x, size):
    return x.unfold(-1, size, size).permute(0, 1, 2, 3, 4, 5, 6, 7, 8)


def partition_rows(x, size):
    b, h, w, c = x.shape
    return x.view(b, h // size, size, w // size, size, c).permute(0, 1, 3, 2, 4, 5)


def reverse_rows(windows):
    b, rows, columns, size, _, c = windows.shape
    x = windows.reshape(b, rows, columns, size * size, c)
    return x.permute(0, 1, 3, 2, 4, 5).reshape(b, rows * size, columns * size, c)  # finds: invalid-step


def tiles_with_a_hole(x, model, tile_size, stride, overlap):
    out = torch.zeros_like(x)
    for start in range(0, x.shape[-1] - tile_size + 1, tile_size - overlap):
        out[..., start : start + tile_size] = model(x[..., start : start + tile_size])  # finds: uncovered
    return out if stride else x


def tiles_by_narrow(x, model, tile_size):
    b, c, t = x.shape
    parts = [model(x.narrow(2, i * tile_size, tile_size)) for i in range(t // tile_size)]  # finds: uncovered
    return torch.cat(parts, 2), t


def tiles_whose_guesses_may_not_fit(x, model, tile_size, stride, margin):
    b, c, t = x.shape
    parts = [model(x[:, :, i : i + tile_size])[..., :-margin] for i in range(0, t, stride * 2)]
    return torch.cat([F.pad(part, (0, stride)) for part in parts], 2)


class Video(nn.Module):
    def tiled_decode(self, z):
        b, c, frames = z.shape
        out = torch.zeros_like(z)
        step = self.tile_frames // self.temporal_scale
        for i in range(0, frames, step):
            out[:, :, i + 1 : i + step] = self.decoder(z[:, :, i + 1 : i + step])
        return out

    def tiled_mix(self, z):
        b, c, frames = z.shape
        out = torch.zeros_like(z)
        step = self.tile_frames // self.scale
        for i in range(0, frames, step):
            out[:, :, i + 1 : i + step] = self.decoder(z[:, :, i + 1 : i + step])  # finds: uncovered
        return out
