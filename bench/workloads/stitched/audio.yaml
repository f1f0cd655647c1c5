description: Frames of a stereo recording
input: {shape: [2, 4000000], axes: [c, t], dtype: float32}
steps:
  - window(1, 4096, 2048, edge='pad')
  - transpose(0, 1)
stitch: hann
