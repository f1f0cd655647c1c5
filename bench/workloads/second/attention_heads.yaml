# Heads moved before tokens.
name: attention_heads
input:
  shape: [16, 1024, 12, 64]
  dtype: float16
steps:
  - transpose(1, 2)
  - contiguous()
