# stem_7x7, with sizes given at run time.
name: stem_7x7_sized
params:
  N: {min: 1, max: 64, default: 8}
  H: {min: 32, max: 1024, default: 224}
  W: {min: 32, max: 1024, default: 224}
input:
  shape: [N, 3, H, W]
  dtype: float32
steps:
  - F.unfold(x, 7, padding=3, stride=2)
