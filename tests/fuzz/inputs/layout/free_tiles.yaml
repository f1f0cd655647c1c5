params: {H: {min: 8, max: 4000}, s: [2, 3]}
input: {shape: [3, H, 20], dtype: uint8}
steps:
  - F.pad(x, (1, 1), mode='reflect')
  - window(1, 4, s, edge='shift')
  - x.unfold(2, 4, 4).float() / 255
  - reshape(-1, 16)
