description: A float16 head
input: {shape: [3, 1080, 1920], axes: [c, h, w], dtype: float32}
steps:
  - window(1, 256, 192, edge='shift')
  - window(2, 256, 192, edge='shift')
  - permute(1, 2, 0, 3, 4)
stitch: {blend: hann, channels: 4, dtype: float16}
