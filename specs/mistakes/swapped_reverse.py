"""Square windows of a channels-last map, and a way back that has a mistake in it."""

from torch import Tensor


def window_partition(x: Tensor, size: int) -> Tensor:
    """[n, H, W, c] -> [n * windows, size, size, c]"""
    n, H, W, c = x.shape
    grid = x.view(n, H // size, size, W // size, size, c)
    return grid.transpose(2, 3).contiguous().view(-1, size, size, c)


def window_reverse(windows: Tensor, size: int, H: int, W: int) -> Tensor:
    """[n * windows, size, size, c] -> [n, H, W, c]"""
    c = windows.shape[-1]
    grid = windows.view(-1, W // size, H // size, size, size, c)
    return grid.transpose(2, 3).contiguous().view(-1, H, W, c)
