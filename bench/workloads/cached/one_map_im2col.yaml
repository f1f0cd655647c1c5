# Column matrix of one small feature map.
name: one_map_im2col
input:
  shape: [1, 16, 28, 28]
  dtype: float32
steps:
  - F.unfold(x, 3, padding=1)
