description: A volume, in cubes that overlap by half
input: {shape: [1, 144, 144, 144], axes: [c, d, h, w], dtype: float32}
steps:
  - window(1, 96, 48, edge='shift')
  - window(2, 96, 48, edge='shift')
  - window(3, 96, 48, edge='shift')
  - permute(1, 2, 3, 0, 4, 5, 6)
stitch: {blend: gaussian, channels: 3}
