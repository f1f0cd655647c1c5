# Float tiles, narrowed for a half-precision model.
name: half_tiles
input:
  shape: [3, 2048, 2048]
  dtype: float32
steps:
  - unfold(1, 256, 192)
  - unfold(2, 256, 192)
  - permute(1, 2, 0, 3, 4)
  - reshape(-1, 3, 256, 256)
  - to(torch.bfloat16)
