# SAM: pad the map to a multiple of the window, attend within windows, put them back and crop.
params:
  H: {min: 16, max: 128, default: 64}
  W: {min: 16, max: 128, default: 64}
  ws: 14
input:
  shape: [1, H, W, 768]
  axes: [b, h, w, c]
allow: [non-contiguous]  # the crop is a view
steps: |
  rows, cols = ceil_div(H, ws), ceil_div(W, ws)
  x = F.pad(x, (0, 0, 0, cols * ws - W, 0, rows * ws - H))
  windows = x.view(1, rows, ws, cols, ws, 768).transpose(2, 3).contiguous().view(-1, ws, ws, 768)
  windows = opaque(windows)  # attention
  x = windows.view(1, rows, cols, ws, ws, 768).transpose(2, 3).contiguous()
  x = x.view(1, rows * ws, cols * ws, 768)[:, :H, :W]
expect:
  round_trip: true
