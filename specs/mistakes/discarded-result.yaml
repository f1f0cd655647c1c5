# permute returns a new view and leaves x as it was.
input: {shape: [8, 64, 32, 32], axes: [n, c, h, w]}
steps: |
  x.permute(0, 2, 3, 1)
  x = x.reshape(8, -1)
