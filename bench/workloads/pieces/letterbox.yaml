# A frame on a grey square.
name: letterbox
input: {shape: [3, 1080, 1920], dtype: uint8}
steps: |
  canvas = torch.full((3, 1920, 1920), 114, dtype=torch.uint8)
  canvas[:, 420:1500] = x
  x = canvas
