# ViT: an image as a sequence of 16 x 16 patches, each flattened as the embedding's weights expect.
params:
  N: {min: 1, max: 256, default: 32}
  H: {min: 32, max: 1024, multiple_of: 16, default: 224}
  W: {min: 32, max: 1024, multiple_of: 16, default: 224}
  p: 16
input:
  shape: [N, 3, H, W]
  axes: [n, c, h, w]
steps:
  - unfold(2, p, p)
  - unfold(3, p, p)
  # The grid goes first. Without this the reshape gives the same shape and mixes the patches.
  - permute(0, 2, 3, 1, 4, 5)
  - contiguous()
  - view(N, -1, 3 * p * p)
expect:
  shape: [N, (H // p) * (W // p), 768]
  copies: 1
  same_as: ["rearrange(x, 'n c (h p) (w q) -> n (h w) (c p q)', p=p, q=p)"]
