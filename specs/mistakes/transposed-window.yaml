# Columns are cut before rows, so each patch comes out transposed. The shape does not show it.
input: {shape: [1, 3, 224, 224], axes: [n, c, h, w]}
steps:
  - unfold(3, 16, 16)
  - unfold(2, 16, 16)
  - x.permute(0, 2, 3, 1, 4, 5).contiguous().view(1, 196, 768)
