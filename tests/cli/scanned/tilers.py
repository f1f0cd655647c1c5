"""Working tilers. Each line marked `last` decides where the last tile starts."""

import itertools
import math

import numpy as np
import torch
import torch.nn.functional as F
from torch import nn


def restore(image, model, args):
    b, c, h, w = image.size()
    tile = min(args.tile, h, w)
    stride = tile - args.tile_overlap
    tops = list(range(0, h - tile, stride)) + [h - tile]  # last
    lefts = list(range(0, w - tile, stride)) + [w - tile]
    total = torch.zeros(b, c, h * args.scale, w * args.scale).type_as(image)
    count = torch.zeros_like(total)
    for top in tops:
        for left in lefts:
            out = model(image[..., top : top + tile, left : left + tile])
            rows = slice(top * args.scale, (top + tile) * args.scale)
            columns = slice(left * args.scale, (left + tile) * args.scale)
            total[..., rows, columns].add_(out)
            count[..., rows, columns].add_(torch.ones_like(out))
    return total.div_(count)


class Segmenter(nn.Module):
    def slide_inference(self, inputs):
        h_stride, w_stride = self.test_cfg.stride
        h_crop, w_crop = self.test_cfg.crop_size
        n, _, height, width = inputs.shape
        rows = max(height - h_crop + h_stride - 1, 0) // h_stride + 1  # last
        columns = max(width - w_crop + w_stride - 1, 0) // w_stride + 1
        logits = inputs.new_zeros((n, self.out_channels, height, width))
        count = inputs.new_zeros((n, 1, height, width))
        for i in range(rows):
            for j in range(columns):
                y2, x2 = min(i * h_stride + h_crop, height), min(j * w_stride + w_crop, width)
                y1, x1 = max(y2 - h_crop, 0), max(x2 - w_crop, 0)
                out = self.decode(inputs[:, :, y1:y2, x1:x2])
                logits += F.pad(out, (x1, width - x2, y1, height - y2))
                count[:, :, y1:y2, x1:x2] += 1
        return logits / count


class Upscaler:
    def __init__(self, scale=4, tile=0, tile_pad=10):
        self.scale, self.tile_size, self.tile_pad = scale, tile, tile_pad

    def run_tiles(self):
        n, c, height, width = self.image.shape
        s, size, pad = self.scale, self.tile_size, self.tile_pad
        self.output = self.image.new_zeros((n, c, height * s, width * s))
        for i in range(math.ceil(height / size)):  # last
            for j in range(math.ceil(width / size)):
                y0, x0 = i * size, j * size
                y1, x1 = min(y0 + size, height), min(x0 + size, width)
                top, left = max(y0 - pad, 0), max(x0 - pad, 0)
                out = self.model(self.image[:, :, top : y1 + pad, left : x1 + pad])
                out = out[:, :, (y0 - top) * s : (y1 - top) * s, (x0 - left) * s : (x1 - left) * s]
                self.output[:, :, y0 * s : y1 * s, x0 * s : x1 * s] = out


def separate(mix, network, segment=44100, overlap=0.25):
    length = mix.shape[-1]
    hop = int((1 - overlap) * segment)
    out, weight = torch.zeros_like(mix), torch.zeros(length)
    for start in range(0, length, hop):  # last
        chunk = network(mix[..., start : start + segment])
        out[..., start : start + segment] += chunk
        weight[start : start + segment] += 1
    return out / weight


def starts_along(length, size, step):
    count = math.ceil((length - size) / step) + 1  # last
    return [min(i * step, length - size) for i in range(count)]


def predict_volume(volume, predictor, roi_size=(96, 96, 96), step=48):
    starts = [starts_along(n, size, step) for n, size in zip(volume.shape[2:], roi_size)]
    total, count = torch.zeros_like(volume), torch.zeros_like(volume)
    for corner in itertools.product(*starts):
        box = (..., *(slice(at, at + size) for at, size in zip(corner, roi_size)))
        total[box] += predictor(volume[box])
        count[box] += 1
    return total / count


def denoise_array(image: np.ndarray, denoise, patch_size=64):
    height, width, _ = image.shape
    out = np.zeros_like(image)
    for y in range(0, height, patch_size):  # last
        for x in range(0, width, patch_size):
            patch = image[y : y + patch_size, x : x + patch_size]
            out[y : y + patch_size, x : x + patch_size] = denoise(patch)
    return out


def decode_in_chunks(latents, decoder, chunk_size=8):
    pieces = []
    for start in range(0, latents.shape[2], chunk_size):  # last
        pieces.append(decoder(latents[:, :, start : start + chunk_size]))
    return torch.cat(pieces, dim=2)


def whole_tiles(x, model, tile):
    """Is only for sizes that its caller has padded."""
    out = torch.zeros_like(x)
    for i in range(x.shape[2] // tile):
        out[:, :, i * tile : (i + 1) * tile] = model(x[:, :, i * tile : (i + 1) * tile])
    return out


def padded_tiles(x, model, tile):
    n, c, height, width = x.shape
    return whole_tiles(F.pad(x, (0, 0, 0, -height % tile)), model, tile)[:, :, :height]


def training_patches(image, patch_size=32, stride=16):
    """Leaves the rest of the image out on purpose."""
    _, height, width = image.shape
    patches = []
    for y in range(0, height - patch_size + 1, stride):
        for x in range(0, width - patch_size + 1, stride):
            patches.append(image[:, y : y + patch_size, x : x + patch_size])
    return torch.stack(patches)
