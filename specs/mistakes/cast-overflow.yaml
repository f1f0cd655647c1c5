# With this scale, the brightest pixels come to 133, which an int8 does not hold.
input: {shape: [224, 224, 3], dtype: uint8, axes: [h, w, c]}
steps:
  - x / 255
  - (x / 0.0075).round()
  - to(torch.int8)
