params:
  K: {min: 1, max: 3}
input: {shape: [2, 2, 3, 6, 6]}
steps: |
  x = F.adaptive_avg_pool2d(x, K)
