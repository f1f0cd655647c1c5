# Row matrix of a quantised 3 x 3 convolution, channels first.
name: im2row_bytes
input:
  shape: [16, 64, 58, 58]
  dtype: int8
steps:
  - unfold(2, 3, 1)
  - unfold(3, 3, 1)
  - permute(0, 2, 3, 1, 4, 5)
  - reshape(-1, 576)
