# Interleaved frames, flipped left to right.
name: mirrored_frames
input:
  shape: [6, 1080, 1920, 3]
  dtype: uint8
steps:
  - flip(2)
