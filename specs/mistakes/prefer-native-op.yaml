# This is F.avg_pool2d(x, 2).
input: {shape: [1, 64, 56, 56], axes: [n, c, h, w]}
steps:
  - unfold(2, 2, 2)
  - unfold(3, 2, 2)
  - mean(dim=(-2, -1))
