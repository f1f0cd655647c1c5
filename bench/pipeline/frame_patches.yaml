# compare.py runs the same steps in PyTorch, at the window sizes and steps that it lists.
name: frame_patches
description: A pitched 1080p frame as normalised patches
params: {k: {min: 1, max: 512}, s: {min: 1, max: 512}}
input: {shape: [1080, 1920, 3], strides: [6144, 3, 1], axes: [h, w, c], dtype: uint8}
steps:
  - permute(2, 0, 1)
  - x.float() / 255
  - x - torch.tensor([0.485, 0.456, 0.406]).view(3, 1, 1)
  - x / torch.tensor([0.229, 0.224, 0.225]).view(3, 1, 1)
  - x.unfold(1, k, s).unfold(2, k, s)
  - x.permute(1, 2, 0, 3, 4).reshape(-1, 3, k, k)
