# An eighth of the channels moves a frame on, and an eighth a frame back.
name: temporal_shift
input: {shape: [4, 8, 64, 56, 56], dtype: float32}
steps: |
  out = torch.zeros_like(x)
  out[:, :-1, :8] = x[:, 1:, :8]
  out[:, 1:, 8:16] = x[:, :-1, 8:16]
  out[:, :, 16:] = x[:, :, 16:]
  x = out
