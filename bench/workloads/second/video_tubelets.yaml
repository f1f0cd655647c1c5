# 2 x 14 x 14 tubelets of a clip.
name: video_tubelets
input:
  shape: [8, 3, 16, 224, 224]
  dtype: bfloat16
steps:
  - view(8, 3, 8, 2, 16, 14, 16, 14)
  - permute(0, 2, 4, 6, 1, 3, 5, 7)
  - reshape(8, 2048, 1176)
