# A layout change with a channel count that is no power of two.
name: nhwc_to_nchw
input:
  shape: [24, 56, 56, 144]
  dtype: float16
steps:
  - permute(0, 3, 1, 2)
  - contiguous()
