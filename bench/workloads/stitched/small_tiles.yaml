description: Small tiles with a margin, and one channel out
input: {shape: [3, 1080, 1920], axes: [c, h, w], dtype: float32}
steps:
  - window(1, 64, 48, edge='shift')
  - window(2, 64, 48, edge='shift')
  - permute(1, 2, 0, 3, 4)
stitch: {blend: hann, channels: 1, margin: 2}
