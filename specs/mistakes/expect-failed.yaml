# The rows have their channels last, and the convolution's weights have them first.
input: {shape: [2, 3, 11, 11], axes: [n, c, h, w]}
steps:
  - unfold(2, 3, 2)
  - unfold(3, 3, 2)
  - x.permute(0, 2, 3, 4, 5, 1).contiguous().view(2, 25, 27)
expect:
  same_as: ["F.unfold(x, 3, stride=2)", "transpose(1, 2)"]
