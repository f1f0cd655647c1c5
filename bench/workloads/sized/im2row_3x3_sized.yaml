# im2row_3x3, with sizes given at run time.
name: im2row_3x3_sized
params:
  N: {min: 1, max: 64, default: 8}
  H: {min: 7, max: 224, default: 56}
  W: {min: 7, max: 224, default: 56}
input:
  shape: [N, 64, H, W]
  dtype: float32
steps:
  - F.pad(x, (1, 1, 1, 1))
  - unfold(2, 3, 1)
  - unfold(3, 3, 1)
  - permute(0, 2, 3, 1, 4, 5)
  - reshape(N, -1, 576)
