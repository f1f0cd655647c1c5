# The patches are a view, so scaling them in place scales the caller's image.
input: {shape: [1, 3, 64, 64], axes: [n, c, h, w]}
steps:
  - unfold(2, 16, 16)
  - unfold(3, 16, 16)
  - mul_(0.5)
