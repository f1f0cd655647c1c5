# Column matrix of a vocoder's 1-D convolution, 7 taps with dilation 3.
name: vocoder_dilated_taps
input:
  shape: [2, 128, 1, 12800]
  dtype: float16
steps:
  - F.unfold(x, (1, 7), dilation=(1, 3), padding=(0, 9))
