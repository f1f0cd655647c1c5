name: tiles
description: Overlapping tiles for a segmentation model
params:
  N: {min: 1, max: 8, default: 4}
  H: {min: 512, max: 8192, multiple_of: 32, default: 2240}
  W: {values: [1280, 2048, 3200, 4352], default: 3200}
input:
  shape: [N, 3, H, W]
  axes: [n, c, h, w]
budget: 6 GiB
steps:
  - unfold(2, 512, 384)
  - unfold(3, 512, 384)
  - permute(0, 2, 3, 1, 4, 5)
  - contiguous()
  - view(-1, 3, 512, 512)
