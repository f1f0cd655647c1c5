# As many bytes as temporal_shift, with all channels moved.
name: temporal_shift_chain
input: {shape: [4, 8, 64, 56, 56], dtype: float32}
steps: |
  x = F.pad(x, (0, 0, 0, 0, 0, 0, 1, -1))
