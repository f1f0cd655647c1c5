# The taps of a 3 x 3 convolution with a dilation of 2, which unfold alone cannot cut.
max_expansion: 9
input:
  shape: [1, 32, 64, 64]
  axes: [n, c, h, w]
steps:
  - F.pad(x, (2, 2, 2, 2))
  - window(2, 3, dilation=2)
  - window(3, 3, dilation=2)
  - permute(0, 1, 4, 5, 2, 3)
  - contiguous()
  - view(1, 32 * 9, 64 * 64)
expect:
  same_as: ["F.unfold(x, 3, dilation=2, padding=2)"]
