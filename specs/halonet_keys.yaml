# HaloNet: the keys for each 8 x 8 block of queries are that block and a halo of 3 around it.
params:
  H: {min: 16, max: 128, multiple_of: 8, default: 32}
  W: {min: 16, max: 128, multiple_of: 8, default: 32}
  block: 8
  halo: 3
  side: block + 2 * halo
input:
  shape: [4, 128, H, W]
  axes: [n, c, h, w]
steps:
  - F.pad(x, (halo, halo, halo, halo))
  - unfold(2, side, block)
  - unfold(3, side, block)
  - permute(0, 2, 3, 4, 5, 1)
  - contiguous()
  - view(-1, side * side, 128)
expect:
  shape: [4 * (H // block) * (W // block), side * side, 128]
