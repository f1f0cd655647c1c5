# Centred frames of one second of audio.
name: one_second_frames
input:
  shape: [1, 16000]
  dtype: float32
steps:
  - F.pad(x, (200, 200), mode='reflect')
  - unfold(1, 400, 160)
  - contiguous()
