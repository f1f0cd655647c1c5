# Overlapping tiles of a reflected 16-bit scan.
name: padded_tiles
input:
  shape: [3000, 4000]
  dtype: int16
steps:
  - unsqueeze(0)
  - F.pad(x, (32, 32, 32, 40), mode='reflect')
  - unfold(1, 256, 192)
  - unfold(2, 256, 192)
  - reshape(-1, 256, 256)
