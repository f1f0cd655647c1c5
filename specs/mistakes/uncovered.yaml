# Two halves, side by side in the batch. An odd height loses its last row.
params:
  H: {min: 512, max: 4096}
input:
  shape: [3, H, 512]
  axes: [c, h, w]
steps: |
  half = H // 2
  x = torch.cat([x[:, :half], x[:, half:2 * half]])
