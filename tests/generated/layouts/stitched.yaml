name: half_logits
input: {shape: [41, 50, 3], axes: [h, w, c], dtype: uint8}
steps:
  - x.flip(2).permute(2, 0, 1)
  - window(1, 24, 16, edge='shift')
  - window(2, 24, 16, edge='pad')
  - x.permute(1, 2, 0, 3, 4).reshape(-1, 3, 24, 24)
stitch: {blend: hann, dtype: float16, channels: 21, margin: 2}
---
name: bgr_restored
input: {shape: [40, 71, 3], axes: [h, w, c], dtype: uint8}
steps:
  - x.unfold(0, 20, 10).unfold(1, 36, 30).reshape(-1, 3, 20, 36).flip(1)
stitch: {blend: gaussian, dtype: bfloat16, fill: -3}
---
name: strided_head
params: {N: [1, 2], H: {min: 8, max: 70, default: 37}}
input: {shape: [N, H, 90, 3], axes: [n, h, w, c], dtype: uint8}
steps:
  - F.pad(x, (0, 0, 6, 0, 1, 0))
  - window(1, 16, 8, edge='pad')
  - window(2, 80, 12, edge='pad')
  - x.permute(0, 1, 2, 4, 5, 3).reshape(-1, 16, 80, 3)
stitch: {dtype: int8, dequantize: {scale: 0.037, zero_point: -11}, scale: 1/4, channels: 2}
---
name: letterboxed
params: {H: {min: 4, max: 32, default: 18}}
input: {shape: [H, 32, 3], axes: [h, w, c], dtype: uint8}
steps:
  - F.pad(x.permute(2, 0, 1), (0, 0, (32 - H) // 2, (33 - H) // 2), value=114)[None]
stitch: {dtype: uint8, scale: 0.5, channels: 1, margin: 2}
---
name: mirrored_and_grey
input: {shape: [1, 30, 45], axes: [c, h, w]}
steps:
  - F.pad(x.flip(1, 2), (2, 3, 1, 0), mode='reflect').expand(3, -1, -1)
  - x.unfold(1, 8, 5).unfold(2, 20, 10).permute(1, 2, 0, 3, 4)
stitch: {blend: hann, margin: 1, scale: 1, dtype: float64}
---
name: resized_letterbox
input: {shape: [27, 48, 3], axes: [h, w, c], dtype: uint8}
steps:
  - x[..., [2, 1, 0]].permute(2, 0, 1)[None].float()
  - F.interpolate(x, (18, 32), mode='bilinear')
  - F.pad(x, (0, 0, 7, 7), value=114)
stitch: {scale: 1/2, channels: 4}
---
name: long_signal
params: {T: {min: 48, max: 2000, default: 701}}
input: {shape: [2, T], axes: [c, t]}
steps:
  - F.pad(x, (70, 90))
  - window(1, 48, 14, edge='shift')
  - transpose(0, 1)
stitch: {blend: hann, margin: 3}
---
name: channel_runs
input: {shape: [21, 26, 3], axes: [h, w, c]}
steps:
  - x.unfold(0, 8, 6).unfold(1, 8, 6).permute(0, 1, 3, 4, 2)
stitch: {blend: hann, channels: 37}
