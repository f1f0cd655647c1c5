# A row of 32 holds 30 windows of 3. The last two of these 32 wrap into the next row.
input: {shape: [32, 32], axes: [h, w]}
steps:
  - as_strided((29, 32, 3, 3), (32, 1, 32, 1))
