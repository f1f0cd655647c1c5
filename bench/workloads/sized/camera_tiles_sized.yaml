# camera_tiles, with sizes given at run time.
name: camera_tiles_sized
params:
  H: {min: 240, max: 4320, default: 2160}
  W: {min: 240, max: 7680, default: 3840}
input:
  shape: [H, W, 3]
  dtype: uint8
steps:
  - unfold(0, 240, 120)
  - unfold(1, 240, 120)
  - reshape(-1, 3, 240, 240)
