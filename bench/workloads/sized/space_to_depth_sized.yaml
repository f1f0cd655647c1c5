# space_to_depth, with sizes given at run time.
params:
  N: {min: 1, max: 64, default: 8}
  H: {min: 32, max: 2048, multiple_of: 2, default: 640}
  W: {min: 32, max: 2048, multiple_of: 2, default: 640}
name: space_to_depth_sized
input:
  shape: [N, 3, H, W]
  dtype: float32
steps:
  - F.pixel_unshuffle(x, 2)
