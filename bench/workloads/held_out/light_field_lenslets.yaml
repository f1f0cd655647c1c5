# 9 x 9 colour views of a light field, woven into lenslet images.
name: light_field_lenslets
input:
  shape: [2, 9, 9, 376, 541, 3]
  dtype: uint8
steps:
  - permute(0, 3, 1, 4, 2, 5)
  - reshape(2, 3384, 4869, 3)
