# Patches and back, proved to give the input again at every size.
params:
  H: {min: 16, max: 2048, multiple_of: 8, default: 256}
  W: {min: 16, max: 2048, multiple_of: 8, default: 384}
  p: 8
input:
  shape: [2, 3, H, W]
  axes: [n, c, h, w]
steps:
  - view(2, 3, H // p, p, W // p, p)
  - x.permute(0, 2, 4, 1, 3, 5).contiguous()
  - view(2, -1, 3 * p * p)
  # The way back undoes each step, the last one first.
  - view(2, H // p, W // p, 3, p, p)
  - x.permute(0, 3, 1, 4, 2, 5).contiguous()
  - view_as(input)
expect:
  round_trip: true
