# Overlapping tiles for a segmentation model, padded so that no pixel is lost at any size.
params:
  N: {min: 1, max: 4, default: 1}
  H: {min: 640, max: 4096, default: 1080}
  W: {min: 640, max: 4096, default: 1920}
  k: 512
  s: k - 128  # neighbours share 128 pixels
input:
  shape: [N, 3, H, W]
  axes: [n, c, h, w]
steps:
  # F.pad lists the last axis first. (k - L) % s is what the last window lacks.
  - F.pad(x, (0, (k - W) % s, 0, (k - H) % s))
  - unfold(2, k, s)
  - unfold(3, k, s)
  - permute(0, 2, 3, 1, 4, 5)
  - contiguous()  # the model needs a batch of its own, so the copy is meant
  - view(-1, 3, k, k)
expect:
  shape: [-1, 3, k, k]
  contiguous: true
