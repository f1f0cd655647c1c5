# Centre crops of every second frame of decoded clips, channels before time.
name: clip_crops
input:
  shape: [12, 32, 180, 320, 3]
  dtype: float16
steps:
  - x[:, ::2, 10:170, 80:240]
  - permute(0, 4, 1, 2, 3)
  - contiguous()
