# mae_patches, with sizes given at run time.
params:
  N: {min: 1, max: 256, default: 64}
  H: {min: 14, max: 1036, multiple_of: 14, default: 224}
  W: {min: 14, max: 1036, multiple_of: 14, default: 224}
name: mae_patches_sized
input:
  shape: [N, 3, H, W]
  dtype: float32
steps:
  - reshape(N, 3, H // 14, 14, W // 14, 14)
  - permute(0, 2, 4, 3, 5, 1)
  - reshape(N, -1, 588)
