# The first copy is only copied again.
input: {shape: [8, 64, 56, 56], axes: [n, c, h, w]}
steps:
  - permute(0, 2, 3, 1)
  - contiguous()
  - transpose(1, 2)
  - contiguous()
