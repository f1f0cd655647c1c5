# 8 x 8 blocks with a halo of 3, channels last, for local attention.
name: halo_attention_blocks
input:
  shape: [14, 64, 64, 80]
  dtype: bfloat16
steps:
  - F.pad(x, (0, 0, 3, 3, 3, 3))
  - unfold(1, 14, 8)
  - unfold(2, 14, 8)
  - permute(0, 1, 2, 4, 5, 3)
  - reshape(-1, 196, 80)
