# Centred frames for an STFT: 25 ms every 10 ms at 16 kHz, tapered by a Hann window.
params:
  T: {min: 16000, max: 480000, default: 160000}
  n_fft: 400
  hop: 160
input:
  shape: [1, T]
  axes: [channel, t]
steps:
  # Half a frame at each end, so the tail that unfold leaves out is only padding.
  - F.pad(x, (n_fft // 2, n_fft // 2), mode='reflect')
  - unfold(1, n_fft, hop)
  - contiguous()
  - x * torch.hann_window(n_fft)
expect:
  shape: [1, T // hop + 1, n_fft]
