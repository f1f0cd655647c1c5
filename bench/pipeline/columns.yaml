# compare.py times scatter_add beside F.fold, at the sizes that it lists.
name: columns
description: The windows that F.fold adds up
params:
  C: {min: 1, max: 256}
  H: {min: 64, max: 2048}
  k: {min: 1, max: 64}
  s: {min: 1, max: 64}
  p: {min: 0, max: 8}
input: {shape: [1, C, H, H], axes: [n, c, h, w]}
steps:
  - F.unfold(x, k, padding=p, stride=s)
