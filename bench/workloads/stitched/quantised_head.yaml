description: An int8 head at a stride of 8
input: {shape: [2160, 3840, 3], axes: [h, w, c], dtype: uint8}
steps:
  - window(0, 512, 384, edge='pad')
  - window(1, 512, 384, edge='pad')
  - permute(0, 1, 3, 4, 2)
stitch: {channels: 64, scale: 1/8, dtype: int8, dequantize: {scale: 0.05, zero_point: -3}}
