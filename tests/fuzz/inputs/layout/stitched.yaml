params: {H: {min: 16, max: 99}}
input: {shape: [3, H, 21], dtype: float16}
stitch: {blend: hann, margin: 1, scale: 2}
steps:
  - window(1, 8, 5, edge='spread')
  - window(2, 6, 4, edge='pad')
  - permute(1, 2, 0, 3, 4)
  - reshape(-1, 3, 8, 6)
