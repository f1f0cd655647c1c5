# Patches of a 3-D scan. The last one along each axis moves back to end flush, so none is padded.
input:
  shape: [4, 155, 240, 240]
  axes: [c, d, h, w]
steps:
  - window(1, 96, 72, edge='shift')
  - window(2, 96, 72, edge='shift')
  - window(3, 96, 72, edge='shift')
  - permute(1, 2, 3, 0, 4, 5, 6)
  - contiguous()
  - view(-1, 4, 96, 96, 96)
expect:
  shape: [18, 4, 96, 96, 96]
