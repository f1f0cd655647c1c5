description: Large tiles of a planar image
input: {shape: [3, 2048, 2048], axes: [c, h, w], dtype: float32}
steps:
  - window(1, 512, 384, edge='shift')
  - window(2, 512, 384, edge='shift')
  - permute(1, 2, 0, 3, 4)
stitch: hann
