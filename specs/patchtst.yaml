# PatchTST: each variable on its own, as half-overlapping patches. The last reading is repeated.
params:
  T: {min: 96, max: 1024, default: 336}
  patch: 16
  stride: 8
input:
  shape: [32, T, 7]
  axes: [n, t, variable]
steps:
  - permute(0, 2, 1)
  - F.pad(x, (0, stride), mode='replicate')
  - unfold(-1, patch, stride)
  - contiguous()
  - view(32 * 7, -1, patch)
expect:
  shape: [32 * 7, (T - patch) // stride + 2, patch]
