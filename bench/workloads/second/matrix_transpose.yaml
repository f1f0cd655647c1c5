# A large square transpose, with power-of-two strides.
name: matrix_transpose
input:
  shape: [2048, 2048]
  dtype: float64
steps:
  - t()
  - contiguous()
