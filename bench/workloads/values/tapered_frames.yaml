# 16-bit audio as tapered float frames.
name: tapered_frames
input:
  shape: [8, 480000]
  dtype: int16
steps:
  - unfold(1, 400, 160)
  - float()
  - x * (1 / 32768)
  - x * torch.hann_window(400)
