# 8 key heads, moved before tokens and repeated for 32 query heads.
name: grouped_query_keys
input:
  shape: [3, 2900, 8, 128]
  dtype: bfloat16
steps:
  - transpose(1, 2)
  - unsqueeze(2)
  - expand(3, 8, 4, 2900, 128)
  - reshape(3, 32, 2900, 128)
