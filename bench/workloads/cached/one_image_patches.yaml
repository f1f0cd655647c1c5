# 16 x 16 patches of one image.
name: one_image_patches
input:
  shape: [1, 3, 224, 224]
  dtype: float32
steps:
  - unfold(2, 16, 16)
  - unfold(3, 16, 16)
  - permute(0, 2, 3, 1, 4, 5)
  - reshape(196, 768)
