# series_patches, with sizes given at run time.
params:
  N: {min: 1, max: 64, default: 32}
  T: {min: 64, max: 4096, multiple_of: 8, default: 512}
  C: {min: 2, max: 1024, default: 321}
name: series_patches_sized
input:
  shape: [N, T, C]
  dtype: float32
steps:
  - permute(0, 2, 1)
  - F.pad(x, (0, 8), mode='replicate')
  - unfold(2, 16, 8)
  - reshape(N * C, -1, 16)
