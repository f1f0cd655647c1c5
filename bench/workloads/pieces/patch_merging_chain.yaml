# The bytes of patch_merging.
name: patch_merging_chain
input: {shape: [32, 56, 56, 96], dtype: float32}
steps: |
  x = x.view(32, 28, 2, 28, 2, 96).permute(0, 1, 3, 4, 2, 5).reshape(32, 28, 28, 384)
