# Swin: shift the map by half a window, then cut it into 7 x 7 windows of tokens.
params:
  B: {min: 1, max: 64, default: 8}
  H: {min: 14, max: 224, multiple_of: 7, default: 56}
  W: {min: 14, max: 224, multiple_of: 7, default: 56}
  ws: 7
input:
  shape: [B, H, W, 96]
  axes: [b, h, w, c]
steps:
  - roll((-(ws // 2), -(ws // 2)), (1, 2))
  - view(B, H // ws, ws, W // ws, ws, 96)
  - permute(0, 1, 3, 2, 4, 5)
  - contiguous()
  - view(-1, ws * ws, 96)
expect:
  shape: [B * (H // ws) * (W // ws), 49, 96]
