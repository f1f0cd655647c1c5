# One feature map, made channels last.
name: one_map_nhwc
input:
  shape: [1, 64, 28, 28]
  dtype: float32
steps:
  - permute(0, 2, 3, 1)
  - contiguous()
