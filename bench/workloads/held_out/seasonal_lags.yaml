# The same hour of 7 days running, for every hour of three years of meters.
name: seasonal_lags
input:
  shape: [55, 26304]
  dtype: float64
steps:
  - window(1, 7, 1, dilation=24)
  - contiguous()
