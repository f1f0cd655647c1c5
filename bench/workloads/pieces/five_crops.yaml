# Four corners and the centre of each image in a batch.
name: five_crops
input: {shape: [16, 3, 256, 256], dtype: float32}
steps: |
  places = [(0, 0), (0, 32), (32, 0), (32, 32), (16, 16)]
  x = torch.stack([x[..., i:i + 224, j:j + 224] for i, j in places], 1)
