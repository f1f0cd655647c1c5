# Half-overlapping 100-sample windows of a six-axis motion sensor, axes before time.
name: wearable_windows
input:
  shape: [900037, 6]
  dtype: float32
steps:
  - window(0, 100, 50, edge='shift')
