# Radar frames of 12 virtual antennas, turned so that chirps come last.
name: radar_corner_turn
input:
  shape: [20, 128, 12, 256]
  dtype: complex64
steps:
  - permute(0, 3, 2, 1)
  - contiguous()
