# Row matrix of a padded 3 x 3 convolution, channels last.
name: im2row_nhwc
input:
  shape: [16, 112, 112, 32]
  dtype: int8
steps:
  - F.pad(x, (0, 0, 1, 1, 1, 1))
  - unfold(1, 3, 1)
  - unfold(2, 3, 1)
  - permute(0, 1, 2, 4, 5, 3)
  - reshape(-1, 288)
