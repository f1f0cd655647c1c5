# The reverse has H and W swapped. Every test on a square image passes.
python: swapped_reverse.py
params:
  H: {min: 14, max: 448, multiple_of: 7, default: 56}
  W: {min: 14, max: 448, multiple_of: 7, default: 56}
input: {shape: [2, H, W, 96], axes: [n, h, w, c]}
steps: |
  windows = window_partition(x, 7)
  windows = opaque(windows)
  x = window_reverse(windows, 7, H, W)
expect:
  round_trip: true
