# The first view leaves only H = 0, so the later steps work on an axis of no elements.
params:
  H: {min: 0, max: 2048, multiple_of: 8, default: 256}
  T: {min: 1024, max: 16384, multiple_of: 512, default: 4096}
  W: {min: 16, max: 2048, multiple_of: 8, default: 384}
  p: 8
input:
  shape: [2, 3, H, W]
  axes: [n, c, h, w]
steps:
  - view(H // 2, 3, H // p, p, W // p, p)
  - x.permute(0, 2, 4, 1, 3, 5).contiguous()
  - as_strided((H, 32, 3, 3), (0, 1, 32, 1))
  - view(2, -1, 3 * p * p)
  - view(2, H // p, W // p, 3, p, p)
  - x.permute(0, 3, 1, 4, 2, 5).contiguous()
  - view_as(input)
expect:
  round_trip: true
