params:
  N: {min: 1, max: 64, default: 1}
  H: {min: 256, max: 2048, default: 1024}
input: {shape: [N, 3, H, 1024], axes: [n, c, h, w]}
steps:
  - unfold(2, 256, 256)  # rows
  - unfold(3, 256, 256)
allow: [non-contiguous]
