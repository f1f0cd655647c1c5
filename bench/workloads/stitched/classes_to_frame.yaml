description: 21 planes of logits, into an interleaved frame
input: {shape: [540, 960, 3], axes: [h, w, c], dtype: uint8}
steps:
  - window(0, 256, 192, edge='shift')
  - window(1, 256, 192, edge='shift')
stitch: {blend: hann, channels: 21}
