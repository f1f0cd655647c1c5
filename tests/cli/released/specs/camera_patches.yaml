# Normalised float patches from an 8-bit RGB frame whose rows are padded to a pitch.
# PyTorch makes a copy at each value step; the generated gather does them all in one pass.
input:
  shape: [1080, 1920, 3]
  axes: [h, w, c]
  dtype: uint8
  strides: [6144, 3, 1]  # 5760 bytes of pixels in each row of 6144
steps:
  - unfold(0, 120, 120)
  - unfold(1, 120, 120)
  - contiguous()
  - view(-1, 3, 120, 120)
  - float()
  - x / 255
  - x - torch.tensor([0.485, 0.456, 0.406]).view(3, 1, 1)
  - x / torch.tensor([0.229, 0.224, 0.225]).view(3, 1, 1)
expect:
  shape: [144, 3, 120, 120]
