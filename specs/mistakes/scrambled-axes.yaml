# The permute is missing, so each "token" is three patches of one channel.
input: {shape: [1, 3, 224, 224], axes: [n, c, h, w]}
steps:
  - unfold(2, 16, 16)
  - unfold(3, 16, 16)
  - reshape(1, 196, 768)
