# Every 15 x 15 neighbourhood, copied: over 200 times the image.
input: {shape: [1024, 1024], axes: [h, w]}
steps:
  - unfold(0, 15, 1)
  - unfold(1, 15, 1)
  - contiguous()
