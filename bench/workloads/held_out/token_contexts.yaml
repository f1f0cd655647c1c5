# Overlapping 2048-token contexts of a token stream, the last one padded.
name: token_contexts
input:
  shape: [7500000]
  dtype: int64
steps:
  - window(0, 2048, 1536, edge='pad')
