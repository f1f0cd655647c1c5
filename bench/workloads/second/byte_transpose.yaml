# A rotated 8-bit scan, with odd sizes.
name: byte_transpose
input:
  shape: [5001, 7003]
  dtype: uint8
steps:
  - t()
  - contiguous()
