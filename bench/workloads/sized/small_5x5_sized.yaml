# small_5x5, with sizes given at run time.
name: small_5x5_sized
params:
  H: {min: 8, max: 512, default: 32}
  W: {min: 8, max: 512, default: 32}
input:
  shape: [1, 3, H, W]
  dtype: float32
steps:
  - unfold(2, 5, 1)
  - unfold(3, 5, 1)
  - permute(0, 2, 3, 1, 4, 5)
  - reshape(-1, 75)
