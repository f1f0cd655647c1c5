# Planar 8-bit frames, interleaved for a display.
name: planar_to_rgb
input:
  shape: [6, 3, 1080, 1920]
  dtype: uint8
steps:
  - permute(0, 2, 3, 1)
  - contiguous()
