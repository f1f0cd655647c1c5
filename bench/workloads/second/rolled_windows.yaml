# Cyclic shift and 8 x 8 windows, channels first.
name: rolled_windows
input:
  shape: [16, 96, 64, 64]
  dtype: float32
steps:
  - roll((-4, -4), (2, 3))
  - view(16, 96, 8, 8, 8, 8)
  - permute(0, 2, 4, 1, 3, 5)
  - reshape(-1, 96, 64)
