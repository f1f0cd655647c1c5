# The last layer of a super-resolution model.
name: pixel_shuffle
input:
  shape: [4, 48, 270, 480]
  dtype: float16
steps:
  - F.pixel_shuffle(x, 4)
