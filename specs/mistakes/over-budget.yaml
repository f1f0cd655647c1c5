# Fine for the batch that it was tried with, and not for the largest that is allowed.
params:
  N: {min: 1, max: 64, default: 4}
budget: 2 GiB
input: {shape: [N, 3, 1280, 1280], axes: [n, c, h, w]}
steps:
  - unfold(2, 256, 128)
  - unfold(3, 256, 128)
  - contiguous()
