# Windows of 7 need a width that 7 divides, and 100 is not one.
input: {shape: [1, 56, 100, 96], axes: [n, h, w, c]}
steps:
  - view(1, 56 // 7, 7, 100 // 7, 7, 96)
