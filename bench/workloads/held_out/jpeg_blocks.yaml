# 8 x 8 blocks of a luma plane, its edges repeated to fit.
name: jpeg_blocks
input:
  shape: [1, 5300, 7950]
  dtype: uint8
steps:
  - F.pad(x, (0, 2, 0, 4), mode='replicate')
  - unfold(1, 8, 8)
  - unfold(2, 8, 8)
  - reshape(-1, 64)
