# Each unfold adds an axis, so this permute is two short.
input: {shape: [1, 3, 32, 32], axes: [n, c, h, w]}
steps:
  - unfold(2, 8, 8)
  - unfold(3, 8, 8)
  - permute(0, 2, 3, 1)
