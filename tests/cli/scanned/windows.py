"""Working window code in the styles that a scan has to infer inputs for."""

import torch
import torch.nn.functional as F
from einops import rearrange
from torch import nn

SIDE = 5


def window_partition(image, size):
    n, height, width, c = image.shape
    grid = image.view(n, height // size, size, width // size, size, c)
    return grid.permute(0, 1, 3, 2, 4, 5).contiguous().view(-1, size, size, c)


def window_reverse(windows, size, H, W):
    n = int(windows.shape[0] / (H * W / size / size))
    grid = windows.view(n, H // size, W // size, size, size, -1)
    return grid.permute(0, 1, 3, 2, 4, 5).contiguous().view(n, H, W, -1)  # plain


def padded_partition(x, window):
    B, H, W, C = x.shape
    x = F.pad(x, (0, 0, 0, -W % window, 0, -H % window))
    rows, columns = x.shape[1:3]
    x = x.view(B, rows // window, window, columns // window, window, C)
    return x.transpose(2, 3).reshape(-1, window, window, C), (rows, columns)


def padded_unpartition(windows, window, padded_hw, hw):
    rows, columns = padded_hw
    H, W = hw
    x = windows.view(-1, rows // window, columns // window, window, window, windows.shape[-1])
    x = x.permute(0, 1, 3, 2, 4, 5).reshape(len(x), rows, columns, -1)  # padded
    if rows > H or columns > W:
        x = x[:, :H, :W]
    return x


def volume_partition(x, window_size):
    b, d, h, w, c = x.shape
    wd, wh, ww = window_size
    x = x.view(b, d // wd, wd, h // wh, wh, w // ww, ww, c)
    return x.permute(0, 1, 3, 5, 2, 4, 6, 7).reshape(-1, wd * wh * ww, c)


def volume_reverse(windows, window_size, dims):
    b, d, h, w = dims
    wd, wh, ww = window_size
    x = windows.view(b, d // wd, h // wh, w // ww, wd, wh, ww, -1)
    return x.permute(0, 1, 4, 2, 5, 3, 6, 7).reshape(b, d, h, w, -1)  # volume


def image2windows(x, window):
    B, C, H, W = x.shape
    x = x.view(B, C, H // window, window, W // window, window)
    return x.permute(0, 2, 4, 3, 5, 1).reshape(-1, window * window, C)


def windows2image(tokens, window, H, W):
    x = tokens.view(-1, H // window, W // window, window, window, tokens.shape[-1])
    return x.permute(0, 1, 3, 2, 4, 5).reshape(len(x), H, W, -1)  # channels last


class Autoencoder(nn.Module):
    def patchify(self, images):
        p = self.embed.patch_size[0]
        assert images.shape[2] == images.shape[3]
        n = images.shape[2] // p
        x = images.reshape(images.shape[0], 3, n, p, n, p)
        return torch.einsum("bcipjq->bijpqc", x).reshape(images.shape[0], n * n, -1)

    def unpatchify(self, tokens):
        p = self.embed.patch_size[0]
        n = int(tokens.shape[1] ** 0.5)
        x = tokens.reshape(tokens.shape[0], n, n, p, p, 3)
        return x.permute(0, 5, 1, 3, 2, 4).reshape(tokens.shape[0], 3, n * p, n * p)  # tokens


class Pipeline:
    @staticmethod
    def _pack(video, patch_size=1, patch_size_t=1):
        batch, channels, frames, height, width = video.shape
        p, t = patch_size, patch_size_t
        video = video.reshape(batch, -1, frames // t, t, height // p, p, width // p, p)
        return video.permute(0, 2, 4, 6, 1, 3, 5, 7).flatten(4).flatten(1, 3)

    @staticmethod
    def _unpack(tokens, frames, height, width, patch_size=1, patch_size_t=1):
        p, t = patch_size, patch_size_t
        x = tokens.reshape(len(tokens), frames, height, width, -1, t, p, p)
        x = x.permute(0, 4, 1, 5, 2, 6, 3, 7)  # counts
        return x.flatten(6, 7).flatten(4, 5).flatten(2, 3)


class Patcher(nn.Module):
    def __init__(self, patch_len=16, stride=8, mode="end"):
        super().__init__()
        self.patch_len, self.stride, self.mode = patch_len, stride, mode
        self.extend = nn.ReplicationPad1d((0, stride))
        self.head = nn.Linear(patch_len, patch_len)

    def forward(self, series):
        if self.mode == "end":
            series = self.extend(series)
        return self.head(series.unfold(-1, self.patch_len, self.stride))


def cut_squares(x, patch=SIDE):
    return rearrange(x, "b c (h p1) (w p2) -> b (h w) (p1 p2 c)", p1=patch, p2=patch)


def decode(path, config):
    import codec

    x, rows, columns = codec.load(path)
    p = config.patch_size
    x = x.reshape(-1, rows, columns, p, p, 3)
    x = x.permute(0, 5, 1, 3, 2, 4)
    return x.reshape(-1, 3, rows * p, columns * p)


def split_heads(x, heads):
    B, N, C = x.shape
    return x.reshape(B, N, 3, heads, C // heads // 3).permute(2, 0, 3, 1, 4)
