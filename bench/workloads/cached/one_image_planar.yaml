# One interleaved image, made planar.
name: one_image_planar
input:
  shape: [224, 224, 3]
  dtype: uint8
steps:
  - permute(2, 0, 1)
  - contiguous()
