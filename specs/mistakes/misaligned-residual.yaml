# `-7 // 2` is -4 and `7 // 2` is 3, so the windows come back one row and one column off.
input: {shape: [1, 14, 14, 8], axes: [n, h, w, c]}
steps: |
  shifted = x.roll((-7 // 2, -7 // 2), (1, 2))
  windows = shifted.view(1, 2, 7, 2, 7, 8).transpose(2, 3).contiguous()
  windows = nn.Linear(8, 8)(windows)
  shifted = windows.transpose(2, 3).contiguous().view(1, 14, 14, 8)
  x = x + shifted.roll((7 // 2, 7 // 2), (1, 2))
