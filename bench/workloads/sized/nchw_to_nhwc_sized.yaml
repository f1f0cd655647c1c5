# nchw_to_nhwc, with sizes given at run time.
name: nchw_to_nhwc_sized
params:
  N: {min: 1, max: 64, default: 32}
  C: {min: 16, max: 512, default: 64}
  H: {min: 7, max: 224, default: 56}
  W: {min: 7, max: 224, default: 56}
input:
  shape: [N, C, H, W]
  dtype: float32
steps:
  - permute(0, 2, 3, 1)
  - contiguous()
