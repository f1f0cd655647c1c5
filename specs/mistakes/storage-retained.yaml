# The file holds the whole image, not one patch.
input: {shape: [3, 2048, 2048], axes: [c, h, w]}
steps:
  - x[:, :64, :64]
  - torch.save(x)
