# vit_patches, with sizes given at run time.
name: vit_patches_sized
params:
  N: {min: 1, max: 256, default: 64}
  H: {min: 16, max: 1024, multiple_of: 16, default: 224}
  W: {min: 16, max: 1024, multiple_of: 16, default: 224}
input:
  shape: [N, 3, H, W]
  dtype: float32
steps:
  - unfold(2, 16, 16)
  - unfold(3, 16, 16)
  - permute(0, 2, 3, 1, 4, 5)
  - reshape(N, -1, 768)
