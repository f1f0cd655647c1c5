params: {H: {values: [1, 2]}}
input: {shape: [4, H]}
tensors:
  weight: {shape: [6, H]}
  bias: {shape: [H]}
steps: |
  x = F.linear(x, weight, bias)
