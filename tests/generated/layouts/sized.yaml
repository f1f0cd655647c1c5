name: free_tiles
params:
  N: {min: 1, max: 3}
  H: {min: 8, max: 70, default: 30}
  W: {min: 8, max: 64, multiple_of: 2, default: 40}
assume: [H <= 2 * W]
input: {shape: [N, 2, H, W], axes: [n, c, h, w]}
steps:
  - F.pad(x, (1, 1, 1, 1), mode='reflect')
  - window(2, 8, 5, edge='shift')
  - window(3, 8, 6, edge='pad')
  - x.permute(0, 2, 3, 1, 4, 5).reshape(-1, 2, 8, 8)
stitch: {blend: hann, margin: 1}
---
name: free_window_and_pitch
params:
  k: [2, 5, 9]
  s: {min: 1, max: 4}
  pitch: {min: 20, max: 40}
input: {shape: [3, 20], strides: [pitch, 1]}
steps: ["unfold(1, k, s)"]
---
name: rank_depends_on_sizes
params:
  N: {min: 1, max: 4}
  T: {min: 0, max: 9}
input: {shape: [N, T, 3], dtype: int32}
steps: [squeeze(), flip(0)]
---
name: branches
params:
  H: {min: 4, max: 30}
  W: {min: 4, max: 30}
input: {shape: [H, W]}
steps: |
  if H > W:
      x = x.t()
  x = x.unfold(1, 4, 3)
---
# Sizes within the ranges would overflow the check of `assume` if it were printed as written.
name: vast_ranges
params:
  A: {min: 1, max: 1000000000}
  B: {min: 1, max: 1000000000}
  C: {min: 2, max: 1000000000}
assume: [A * B * C <= 4000000]
input: {shape: [A, B, C], dtype: uint8}
steps: ["unfold(2, 2, 1)"]
---
name: free_tile_size
params:
  N: {min: 1, max: 3}
  H: {min: 9, max: 70}
  k: {min: 3, max: 9}
  s: {min: 1, max: 5}
input: {shape: [N, 2, H, 20]}
steps:
  - window(2, k, s, edge='spread')
  - window(3, k, s, edge='pad')
  - x.permute(0, 2, 3, 1, 4, 5).reshape(-1, 2, k, k)
stitch: {blend: gaussian, margin: 1}
---
name: uneven_reshape_in_a_block
params:
  H: {min: 3, max: 4000, default: 7}
  W: {min: 1, max: 4000, default: 8}
input: {shape: [33, H, W]}
steps:
  - x.unsqueeze(1).expand(-1, 3, -1, -1).flatten(0, 1)
  - F.pad(x, (0, 0, 0, 3, 2, 9))
---
name: nine_borders
params:
  H: {min: 4, max: 40, default: 14}
  W: {min: 4, max: 64, default: 40}
input: {shape: [1, 3, 9, H, W]}
steps:
  - F.pad(x, (1, 1, 1, 1, 1, 1), mode='reflect')
  - F.pad(x, (1, 1, 1, 1, 1, 1), value=2)
  - roll((1, 1, 1), (2, 3, 4))
  - x.unfold(2, 3, 1).unfold(3, 3, 1).unfold(4, 3, 1)
  - permute(0, 2, 3, 4, 1, 5, 6, 7)
