# 64-sample radio symbols, each given its 16-sample prefix, as one stream.
name: ofdm_cyclic_prefix
input:
  shape: [1, 60000, 64]
  dtype: complex64
steps:
  - F.pad(x, (16, 0), mode='circular')
  - flatten()
