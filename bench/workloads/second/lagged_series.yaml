# Every window of 5 readings.
name: lagged_series
input:
  shape: [16, 60000]
  dtype: float64
steps:
  - unfold(1, 5, 1)
  - contiguous()
