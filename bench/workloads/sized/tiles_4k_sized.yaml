# tiles_4k, with sizes given at run time.
params:
  H: {min: 512, max: 8192, default: 4096}
  W: {min: 512, max: 8192, default: 4096}
name: tiles_4k_sized
input:
  shape: [1, 3, H, W]
  dtype: float32
steps:
  - unfold(2, 512, 384)
  - unfold(3, 512, 384)
  - permute(0, 2, 3, 1, 4, 5)
  - reshape(-1, 3, 512, 512)
