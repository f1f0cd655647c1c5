# Every stack of 4 game frames, with time as the last axis.
name: replay_frame_stacks
input:
  shape: [2500, 84, 84]
  dtype: uint8
steps:
  - unfold(0, 4, 1)
  - contiguous()
