# Two groups of channels shuffled together, channels last.
name: channel_shuffle
input:
  shape: [96, 28, 28, 116]
  dtype: float32
steps:
  - view(96, 28, 28, 2, 58)
  - transpose(3, 4)
  - reshape(96, 28, 28, 116)
