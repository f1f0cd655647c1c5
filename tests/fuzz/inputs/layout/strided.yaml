params: {H: {min: 6, max: 9}}
input: {shape: [H, 12], strides: [16, 1], dtype: complex64}
steps:
  - as_strided((3, 4, 3), (16, 2, 1), 1)
  - torch.view_as_real(x)
  - x[1:, ::2, None, :, 0]
  - expand(-1, -1, 3, -1)
  - narrow(3, 0, 2)
  - F.pad(x, (1, 1, 2, 0), mode='circular')
  - F.unfold(x, 2, dilation=1, padding=1, stride=2)
  - F.fold(x, (5, 4), 2, padding=1, stride=2)
  - select(0, 1)
  - add_(1)
