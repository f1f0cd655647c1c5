# A later view() of this, or a kernel that takes its data pointer, will not get what it expects.
input: {shape: [8, 3, 224, 224], axes: [n, c, h, w]}
steps:
  - permute(0, 2, 3, 1)
