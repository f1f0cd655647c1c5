# Overlapping windows share elements, so some pixels are added to once and others four times.
input: {shape: [1, 1, 64, 64], axes: [n, c, h, w]}
steps:
  - unfold(2, 16, 8)
  - unfold(3, 16, 8)
  - add_(1)
