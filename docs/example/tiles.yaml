# A camera frame of any size becomes normalised tiles, and a model's outputs become one picture.
name: tiles
description: Overlapping, normalised tiles of a pitched RGB frame
params:
  H: {min: 64, max: 2160, default: 270}
  W: {min: 64, max: 3840, default: 480}
  pitch: {min: 192, max: 11520, multiple_of: 64, default: 1472}
assume: [pitch >= 3 * W]
input:
  shape: [H, W, 3]
  strides: [pitch, 3, 1]
  axes: [h, w, c]
  dtype: uint8
allow: [memory-blowup, non-contiguous] # in eager PyTorch; generated code has neither
steps:
  - permute(2, 0, 1)
  - window(1, 64, 48, edge='shift')
  - window(2, 64, 48, edge='shift')
  - x.permute(1, 2, 0, 3, 4).reshape(-1, 3, 64, 64)
  - x / 255
  - (x - torch.tensor([0.485, 0.456, 0.406]).view(3, 1, 1)) / 0.226
stitch:
  blend: hann
  channels: 1 # the model turns three channels into one
  margin: 2 # and its outermost pixels are not to be trusted
