# Tiles of a 1080p frame. The bottom 56 rows and the right 128 columns are in none of them.
input: {shape: [1, 3, 1080, 1920], axes: [n, c, h, w]}
steps:
  - unfold(2, 256, 256)
  - unfold(3, 256, 256)
  - permute(0, 2, 3, 1, 4, 5)
  - contiguous()
  - view(-1, 3, 256, 256)
