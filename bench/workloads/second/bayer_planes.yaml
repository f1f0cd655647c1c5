# The four planes of a colour filter mosaic.
name: bayer_planes
input:
  shape: [1, 1, 4000, 6000]
  dtype: int16
steps:
  - F.pixel_unshuffle(x, 2)
