# The reshape looks as free as the unfolds, and allocates 300 MiB.
input: {shape: [1, 3, 3968, 3968], axes: [n, c, h, w]}
steps:
  - unfold(2, 512, 384)
  - unfold(3, 512, 384)
  - permute(0, 2, 3, 1, 4, 5)
  - reshape(-1, 3, 512, 512)
