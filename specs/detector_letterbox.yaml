# A camera frame becomes the int8 input of a detector such as YOLO, in one pass.
# The frame is scaled to fit 640 x 640 with its proportions kept, and centred on grey.
description: A pitched BGR frame as a normalised, quantised 640 x 640 letterbox
params:
  H: {min: 64, max: 2160, default: 1080}
  W: {min: 64, max: 3840, default: 1920}
  pitch: {min: 192, max: 16384, default: 5888}   # bytes from one row to the next
  side: 640
  longest: max(H, W)
  h: (H * side + longest // 2) // longest
  w: (W * side + longest // 2) // longest
  top: (side - h) // 2
  left: (side - w) // 2
assume: [pitch >= 3 * W]
input: {shape: [H, W, 3], strides: [pitch, 3, 1], dtype: uint8, axes: [h, w, c]}
allow: [memory-blowup]   # of PyTorch's float copies, which generated code does not make
steps:
  - x.permute(2, 0, 1)[[2, 1, 0]]                # RGB planes
  - x[None].float()
  - F.interpolate(x, size=(h, w), mode='bilinear')
  - F.pad(x, (left, side - w - left, top, side - h - top), value=114)
  - x / 255
  - (x / 0.003921569).round() - 128              # the model's scale and zero point
  - x.clamp(-128, 127).to(torch.int8)
expect: {shape: [1, 3, side, side]}
