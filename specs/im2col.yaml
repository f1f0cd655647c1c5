# A 3 x 3 convolution as one matrix product: a row per output pixel, in the order of the weights.
max_expansion: 9  # each pixel is in nine windows
input:
  shape: [8, 64, 56, 56]
  axes: [n, c, h, w]
steps:
  - F.pad(x, (1, 1, 1, 1))
  - unfold(2, 3, 1)
  - unfold(3, 3, 1)
  - permute(0, 2, 3, 1, 4, 5)  # (c, kh, kw), as weight.flatten(1) has them
  - contiguous()
  - view(8, 56 * 56, 64 * 9)
expect:
  same_as: ["F.unfold(x, 3, padding=1)", "transpose(1, 2)"]
