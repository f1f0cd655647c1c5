# Captured BGRA frames as RGB, without the alpha.
name: screen_capture_rgb
input:
  shape: [5, 1440, 2560, 4]
  dtype: uint8
steps:
  - x[..., :3]
  - flip(3)
  - contiguous()
