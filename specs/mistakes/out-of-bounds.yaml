# The count of frames forgets that the last one has to end inside the signal.
input: {shape: [16000], axes: [t]}
steps:
  - as_strided((16000 // 160, 400), (160, 1))
