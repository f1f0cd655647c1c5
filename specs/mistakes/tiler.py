import torch
from torch import Tensor, nn


def run_tiled(image: Tensor, model: nn.Module, tile: int = 512, stride: int = 448) -> Tensor:
    H, W = image.shape[-2:]
    total, count = torch.zeros_like(image), torch.zeros(H, W)
    for y in range(0, H - tile + 1, stride):
        for x in range(0, W - tile + 1, stride):
            rows, cols = slice(y, y + tile), slice(x, x + tile)
            total[..., rows, cols] += model(image[..., rows, cols])
            count[rows, cols] += 1
    return total / count
