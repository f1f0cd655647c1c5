# Longformer: chunks of two windows that overlap by one, made with strides and no copy.
params:
  T: {min: 1024, max: 16384, multiple_of: 512, default: 4096}
  w: 256
input:
  shape: [12, T, 64]
  axes: [head, t, d]
allow: [non-contiguous]
steps:
  - view(12, T // (2 * w), 2 * w, 64)
  - as_strided((12, T // w - 1, 2 * w, 64), (x.stride(0), x.stride(1) // 2, 64, 1))
expect:
  copies: 0
  same_as: ["unfold(1, 2 * w, w)", "transpose(2, 3)"]  # the strides, checked against unfold
