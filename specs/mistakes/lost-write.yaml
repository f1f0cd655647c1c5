# Meant to blank the first patch of the image, this blanks it in a copy.
input: {shape: [3, 64, 64], axes: [c, h, w]}
steps:
  - unfold(1, 16, 16)
  - unfold(2, 16, 16)
  - flatten(1, 2)
  - x[:, 0]
  - zero_()
