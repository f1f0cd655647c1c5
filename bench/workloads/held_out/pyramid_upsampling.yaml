# Nearest-neighbour doubling of a feature pyramid's level.
name: pyramid_upsampling
input:
  shape: [4, 256, 50, 84]
  dtype: float32
steps:
  - x[:, :, :, None, :, None]
  - expand(4, 256, 50, 2, 84, 2)
  - reshape(4, 256, 100, 168)
