# A strided 3 x 3 convolution as windows times a weight matrix, at any size.
params:
  H: {min: 4, max: 1024, default: 224}
  W: {min: 4, max: 1024, default: 224}
input: {shape: [8, 3, H, W], axes: [n, c, h, w]}
tensors:
  weight: {shape: [64, 3, 3, 3]}
steps: |
  windows = F.pad(x, (1, 1, 1, 1)).unfold(2, 3, 2).unfold(3, 3, 2)
  # The product would copy the windows anyway. Here the copy is plain, in the weights' order.
  rows = windows.permute(0, 2, 3, 1, 4, 5).contiguous().flatten(3)
  del windows
  x = (rows @ weight.flatten(1).t()).permute(0, 3, 1, 2).contiguous()
expect:
  shape: [8, 64, (H + 1) // 2, (W + 1) // 2]
