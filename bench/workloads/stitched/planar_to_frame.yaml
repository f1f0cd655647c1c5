description: Planar tiles at twice the size, into an interleaved frame
input: {shape: [720, 1280, 3], axes: [h, w, c], dtype: uint8}
steps:
  - window(0, 128, 112, edge='shift')
  - window(1, 128, 112, edge='shift')
stitch: {blend: hann, scale: 2}
