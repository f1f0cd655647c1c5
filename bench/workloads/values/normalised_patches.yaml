# A pitched 1080p frame as normalised 16 x 16 patches.
name: normalised_patches
input:
  shape: [1080, 1920, 3]
  dtype: uint8
  strides: [6144, 3, 1]
steps:
  - permute(2, 0, 1)
  - unfold(1, 16, 16)
  - unfold(2, 16, 16)
  - permute(1, 2, 0, 3, 4)
  - reshape(-1, 3, 16, 16)
  - float()
  - x / 255
  - x - torch.tensor([0.485, 0.456, 0.406]).view(3, 1, 1)
  - x / torch.tensor([0.229, 0.224, 0.225]).view(3, 1, 1)
