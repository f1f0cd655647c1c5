# The columns fit in memory, but not in a kernel that indexes with 32 bits.
budget: 80 GiB
max_expansion: 9
input: {shape: [1, 32, 2800, 2800], axes: [n, c, h, w], dtype: float16}
steps:
  - F.unfold(x, 3, padding=1)
