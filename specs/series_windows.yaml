# Training examples from a table of readings: every run of 96 rows, as a view that costs nothing.
params:
  T: {min: 100, max: 1000000, default: 17420}
input:
  shape: [T, 7]
  axes: [t, sensor]
allow: [non-contiguous]  # a copy would be 96 times the table
steps:
  - unfold(0, 96, 1)
  - transpose(1, 2)  # unfold puts the 96 rows last; the model wants them before the sensors
expect:
  shape: [T - 95, 96, 7]
  copies: 0
