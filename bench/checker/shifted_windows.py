"""A shifted-window classifier of Swin-T's size, 28 million weights, for images of any size."""
# mypy: allow-subclassing-any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

WINDOW = 7


def cut(image: Tensor) -> Tensor:
    batch, rows, columns, width = image.shape
    grid = image.view(batch, rows // WINDOW, WINDOW, columns // WINDOW, WINDOW, width)
    return grid.transpose(2, 3).reshape(-1, WINDOW * WINDOW, width)


def join(windows: Tensor, rows: int, columns: int) -> Tensor:
    width = windows.shape[-1]
    grid = windows.view(-1, rows // WINDOW, columns // WINDOW, WINDOW, WINDOW, width)
    return grid.transpose(2, 3).reshape(-1, rows, columns, width)


def seam_mask(rows: int, columns: int, shift: int) -> Tensor:
    """Keeps the elements that a roll has brought together from attending to each other."""
    regions = torch.zeros(1, rows, columns, 1)
    for weight, axis in ((1, 1), (3, 2)):
        regions.narrow(axis, -WINDOW, WINDOW).add_(weight)
        regions.narrow(axis, -shift, shift).add_(weight)
    labels = cut(regions).squeeze(-1)
    apart = labels[:, None] - labels[:, :, None]
    return apart.masked_fill(apart != 0, -100.0)


class Attention(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.qkv, self.out = nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.biases = nn.Parameter(torch.zeros((2 * WINDOW - 1) ** 2, heads))
        line = torch.arange(WINDOW)
        places = (line[:, None] * (2 * WINDOW - 1) + line).flatten()
        self.register_buffer("offsets", places[:, None] - places + 2 * WINDOW * (WINDOW - 1))

    def forward(self, windows: Tensor, mask: Tensor | None) -> Tensor:
        count, length, width = windows.shape
        parts = self.qkv(windows).reshape(count, length, 3, self.heads, width // self.heads)
        queries, keys, values = parts.permute(2, 0, 3, 1, 4)
        scores = (queries * queries.shape[-1] ** -0.5) @ keys.mT
        scores = scores + self.biases[self.offsets].permute(2, 0, 1)
        if mask is not None:
            scores = scores.view(-1, len(mask), self.heads, length, length) + mask[:, None]
            scores = scores.flatten(0, 1)
        mixed = scores.softmax(-1) @ values
        return self.out(mixed.transpose(1, 2).reshape(count, length, width))


class Block(nn.Module):
    def __init__(self, width: int, shift: int) -> None:
        super().__init__()
        self.shift = shift
        self.norm, self.attention = nn.LayerNorm(width), Attention(width, width // 32)
        self.mlp = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 4 * width), nn.GELU(), nn.Linear(4 * width, width)
        )

    def forward(self, x: Tensor) -> Tensor:
        height, width = x.shape[1:3]
        y = F.pad(self.norm(x), (0, 0, 0, -width % WINDOW, 0, -height % WINDOW))
        rows, columns = y.shape[1:3]
        mask = None
        if self.shift:
            y = y.roll((-self.shift, -self.shift), (1, 2))
            mask = seam_mask(rows, columns, self.shift)
        y = join(self.attention(cut(y), mask), rows, columns)
        if self.shift:
            y = y.roll((self.shift, self.shift), (1, 2))
        x = x + y[:, :height, :width]
        return x + self.mlp(x)


class Merge(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm, self.narrow = nn.LayerNorm(4 * width), nn.Linear(4 * width, 2 * width, False)

    def forward(self, x: Tensor) -> Tensor:
        x = F.pad(x, (0, 0, 0, x.shape[2] % 2, 0, x.shape[1] % 2))
        corners = [x[:, row::2, column::2] for column in (0, 1) for row in (0, 1)]
        return self.narrow(self.norm(torch.cat(corners, -1)))


class Classifier(nn.Module):
    def __init__(self, times: int = 1) -> None:
        super().__init__()
        self.embed = nn.Conv2d(3, 96, 4, stride=4)
        self.stages = nn.ModuleList()
        for number, depth in enumerate((2, 2, 6, 2)):
            width = 96 << number
            merge = [Merge(width // 2)] if number else []
            blocks = [Block(width, i % 2 * (WINDOW // 2)) for i in range(depth * times)]
            self.stages.append(nn.Sequential(*merge, *blocks))
        self.norm, self.head = nn.LayerNorm(768), nn.Linear(768, 1000)

    def forward(self, images: Tensor) -> Tensor:
        images = F.pad(images, (0, -images.shape[3] % 4, 0, -images.shape[2] % 4))
        x = self.embed(images).permute(0, 2, 3, 1)
        for stage in self.stages:
            x = stage(x)
        return self.head(self.norm(x).mean((1, 2)))
