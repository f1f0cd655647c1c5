# As many bytes as five_crops, from crops along the diagonal.
name: five_crops_chain
input: {shape: [16, 3, 256, 256], dtype: float32}
steps: |
  x = x.as_strided((16, 5, 3, 224, 224), (196608, 2056, 65536, 256, 1))
