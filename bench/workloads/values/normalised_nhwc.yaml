# Interleaved frames, normalised and left interleaved.
name: normalised_nhwc
input:
  shape: [2, 1080, 1920, 3]
  dtype: uint8
steps:
  - float()
  - x - torch.tensor([123.7, 116.3, 103.5])
  - x * torch.tensor([0.0171, 0.0175, 0.0174])
