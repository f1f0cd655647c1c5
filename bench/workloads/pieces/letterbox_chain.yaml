# The bytes of letterbox.
name: letterbox_chain
input: {shape: [3, 1080, 1920], dtype: uint8}
steps: |
  x = F.pad(x, (0, 0, 420, 420), value=114)
