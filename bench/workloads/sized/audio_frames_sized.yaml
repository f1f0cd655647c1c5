# audio_frames, with sizes given at run time.
name: audio_frames_sized
params:
  N: {min: 1, max: 64, default: 8}
  T: {min: 400, max: 10000000, default: 480000}
input:
  shape: [N, T]
  dtype: float32
steps:
  - F.pad(x, (200, 200), mode='reflect')
  - unfold(1, 400, 160)
  - contiguous()
