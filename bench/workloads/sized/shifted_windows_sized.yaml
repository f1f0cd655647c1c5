# shifted_windows, with sizes given at run time.
params:
  N: {min: 1, max: 64, default: 32}
  H: {min: 14, max: 224, multiple_of: 7, default: 56}
  W: {min: 14, max: 224, multiple_of: 7, default: 56}
name: shifted_windows_sized
input:
  shape: [N, H, W, 96]
  dtype: float16
steps:
  - roll((-3, -3), (1, 2))
  - view(N, H // 7, 7, W // 7, 7, 96)
  - permute(0, 1, 3, 2, 4, 5)
  - contiguous()
  - view(-1, 49, 96)
