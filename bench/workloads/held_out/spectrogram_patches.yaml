# Overlapping 16 x 16 patches, every 10 bins, of transposed mel spectrograms.
name: spectrogram_patches
input:
  shape: [40, 1024, 128]
  dtype: float32
steps:
  - transpose(1, 2)
  - unfold(1, 16, 10)
  - unfold(2, 16, 10)
  - reshape(40, 1212, 256)
