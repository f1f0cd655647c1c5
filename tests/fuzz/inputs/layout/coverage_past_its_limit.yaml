# Counting its coverage runs out of work with many trains under way.
params: {H: {min: 1, max: 4000}, s: [2, 2]}
input: {shape: [7, H, 20], dtype: uint8}
steps:
  - F.pad(x, (1, 1), mode='reflect')
  - window(-1, 4, s, edge='shift')
  - rearrange('n c (h p) w -> n h (c p) w', p=2)
  - x.unfold(2, 4, 4).float() / 255
  - as_strided((78, 32, 3, H // 2), (32, 1, 32, 1))
  - reshape(-1, 16)
