# Planar frames of interleaved 16-bit stereo.
name: stereo_frames
input:
  shape: [2880000, 2]
  dtype: int16
steps:
  - unfold(0, 1024, 256)
  - contiguous()
