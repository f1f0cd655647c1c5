params: {H: {min: 0, max: 12}}
input: {shape: [3, H]}
tensors:
  weight: {shape: [H - 3, 3]}
steps: |
  x = weight @ x
