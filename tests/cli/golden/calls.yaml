python: model.py
input: {shape: [2, 1000]}
steps: |
  x = frames(x, 400)
