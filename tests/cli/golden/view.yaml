input: {shape: [4, 6]}
steps:
  - t()
  - view(24)  # flat
