description: Patches that do not overlap
input: {shape: [3, 1024, 1536], axes: [c, h, w], dtype: float32}
steps:
  - window(1, 16, 16, edge='shift')
  - window(2, 16, 16, edge='shift')
  - permute(1, 2, 0, 3, 4)
stitch: true
