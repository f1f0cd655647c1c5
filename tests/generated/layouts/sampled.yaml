# Layouts that resize, pick from a list or add up terms.
name: nearest_sized
params: {H: {min: 1, max: 90, default: 41}, W: {min: 1, max: 200, default: 150}}
input: {shape: [1, 2, H, W]}
steps: ["F.interpolate(x, (82, 70), mode='nearest-exact')", "F.pad(x, (1, 2), value=7)"]
---
name: nearest_patches
input: {shape: [30, 44, 3], strides: [140, 3, 1], dtype: uint8}
steps:
  - x.permute(2, 0, 1)[[0, 0, 2]][None].float()
  - F.interpolate(x, scale_factor=1.5)[0]
  - (x / 255 - torch.tensor([0.485, 0.456, 0.406]).view(3, 1, 1)) / 0.229
  - x.half().unfold(1, 14, 8).unfold(2, 14, 8).permute(1, 2, 0, 3, 4)
---
name: squared_then_scaled
params: {H: {min: 2, max: 60, default: 37}, W: {min: 2, max: 60, default: 60}}
input: {shape: [1, H, W, 3], dtype: uint8}
steps:
  - F.pad(x.permute(0, 3, 1, 2), (1, 60 - W, 0, 61 - H), value=114)
  - F.interpolate(x, (33, 50), mode='bilinear')
  - x.flip(1).permute(0, 2, 3, 1) * torch.tensor([0.5, 0.25, 2])
  - to(torch.bfloat16)
---
name: mono_frames
input: {shape: [4000, 2], dtype: int16}
steps: ["float()", "mean(1)", "F.pad(x, (9, 9))", "unfold(0, 100, 40)", "x * torch.hann_window(100)"]
---
name: grey_tiles
input: {shape: [40, 70, 3], dtype: uint8}
steps:
  - (x.int() * torch.tensor([77, 150, 29], dtype=torch.int32)).sum(2, dtype=torch.int32)
  - ((x + 128) >> 8).byte()
  - x.unfold(0, 16, 8).unfold(1, 20, 10)
---
name: swapped_alpha
input: {shape: [9, 50, 4], dtype: uint8}
steps: ["x[..., [2, 1, 0, 3]]"]
---
name: listed_planes
input: {shape: [5, 20, 33]}
steps: ["x[[4, 0, 0, 3]]", "unfold(2, 11, 11)"]
---
name: resampled_signal
input: {shape: [1, 2, 300], dtype: float64}
steps: ["F.interpolate(x, 3001, mode='linear', align_corners=True)"]
---
name: pooled_with_borders
input: {shape: [2, 12, 40], dtype: float16}
steps:
  - F.pad(x, (1, 1, 1, 1), value=3).unfold(1, 2, 2).unfold(2, 2, 2).mean((-2, -1))
  - F.pad(F.pad(x, (2, 0), value=1), (0, 1, 1, 0), value=2).roll(5, 2)
  - x * torch.arange(7 * 24.).view(7, 24)[:, :24].repeat(2, 1)[:8]
---
name: shrunk_by_three
input: {shape: [1, 30, 120, 3], dtype: uint8}
steps:
  - F.interpolate(x.permute(0, 3, 1, 2).float(), (10, 40), mode='bilinear')
  - (F.pad(x, (0, 0, 3, 3), value=114) * 0.7).round().byte()
---
name: enlarged_past_the_edge
input: {shape: [1, 5, 29, 3], dtype: uint8}
steps: ["F.interpolate(x.permute(0, 3, 1, 2), (7, 130), mode='bilinear')", "F.pad(x, (9, 3))"]
