# volume_patches, with sizes given at run time.
params:
  D: {min: 96, max: 512, default: 224}
  H: {min: 96, max: 512, default: 288}
  W: {min: 96, max: 512, default: 288}
name: volume_patches_sized
input:
  shape: [D, H, W]
  dtype: int16
steps:
  - unfold(0, 96, 64)
  - unfold(1, 96, 64)
  - unfold(2, 96, 64)
  - reshape(-1, 96, 96, 96)
