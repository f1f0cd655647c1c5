# A clip under 20 ms is shorter than one frame.
params:
  T: {min: 160, max: 16000, multiple_of: 160, default: 16000}
input: {shape: [1, T], axes: [channel, t]}
steps:
  - unfold(1, 320, 160)
  - contiguous()
