# fold adds up what overlaps, so the middle of the image comes back four times as bright.
input: {shape: [1, 3, 64, 64], axes: [n, c, h, w]}
steps:
  - F.unfold(x, 16, stride=8)
  - F.fold(x, (64, 64), 16, stride=8)
