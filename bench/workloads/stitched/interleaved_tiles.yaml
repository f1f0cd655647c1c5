description: Interleaved tiles, into an interleaved frame
input: {shape: [1080, 1920, 3], axes: [h, w, c], dtype: uint8}
steps:
  - window(0, 256, 192, edge='shift')
  - window(1, 256, 192, edge='shift')
  - permute(0, 1, 3, 4, 2)
stitch: gaussian
