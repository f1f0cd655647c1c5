import torch


def predict_in_tiles(image, model, tile=512, stride=448):
    H, W = image.shape[-2:]
    total, count = torch.zeros_like(image), torch.zeros(H, W)
    for y in range(0, H - tile + 1, stride):
        for x in range(0, W - tile + 1, stride):
            rows, cols = slice(y, y + tile), slice(x, x + tile)
            total[..., rows, cols] += model(image[..., rows, cols])
            count[rows, cols] += 1
    return total / count
