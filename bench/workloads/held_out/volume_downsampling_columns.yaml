# Column matrix of a padded 3 x 3 x 3 convolution with stride 2.
name: volume_downsampling_columns
input:
  shape: [1, 24, 40, 72, 72]
  dtype: float32
steps:
  - F.pad(x, (1, 1, 1, 1, 1, 1))
  - unfold(2, 3, 2)
  - unfold(3, 3, 2)
  - unfold(4, 3, 2)
  - permute(0, 1, 5, 6, 7, 2, 3, 4)
  - reshape(648, -1)
