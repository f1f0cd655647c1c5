# The size and the step are swapped, so 240 of every 400 samples are skipped.
input: {shape: [1, 16160], axes: [channel, t]}
steps:
  - unfold(1, 160, 400)
  - contiguous()
