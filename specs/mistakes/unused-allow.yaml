# The waiver is left over from an image size that did not fit.
allow: [dropped-edge]
input: {shape: [1, 3, 224, 224], axes: [n, c, h, w]}
steps:
  - unfold(2, 16, 16)
  - contiguous()
