# Sliding inference that adds each output into its own window of a canvas, with no index arithmetic.
# Windows overlap by half, and a write must not reach one element twice, so every other window of
# every other row goes at once.
params:
  H: {min: 384, max: 4096, multiple_of: 128, default: 1024}
  W: {min: 384, max: 4096, multiple_of: 128, default: 1024}
input: {shape: [1, 3, H, W], axes: [n, c, h, w]}
steps: |
  def windows(image, row, column):
      return image.unfold(2, 256, 128).unfold(3, 256, 128)[:, :, row::2, column::2]

  canvas, count = torch.zeros_like(x), torch.zeros(1, 1, H, W)
  for row in (0, 1):
      for column in (0, 1):
          windows(canvas, row, column).add_(opaque(windows(x, row, column)))
          windows(count, row, column).add_(1)
  x = canvas / count
expect: {shape: [1, 3, H, W]}
