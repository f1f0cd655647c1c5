# Patches are folded back and averaged, but no patch covers the last rows of most images.
params:
  H: {min: 64, max: 1024}
input:
  shape: [1, 3, H, 64]
  axes: [n, c, h, w]
allow: [dropped-edge, summed-overlap]
steps: |
  def through_patches(image):
      return F.fold(F.unfold(image, 16, stride=8), (H, 64), 16, stride=8)

  x = through_patches(x) / through_patches(torch.ones_like(x))
