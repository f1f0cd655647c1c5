# After the first unfold, dimension -1 is the inside of its windows and no longer the width.
input: {shape: [1, 3, 64, 64], axes: [n, c, h, w]}
steps:
  - unfold(-2, 16, 16)
  - unfold(-1, 16, 16)
  - contiguous()
