# Column matrix of a dilated convolution.
name: dilated_im2col
input:
  shape: [4, 128, 65, 65]
  dtype: bfloat16
steps:
  - F.unfold(x, 3, dilation=2, padding=2)
