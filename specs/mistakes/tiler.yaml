# A tiling loop that is right at 512, 960 and 1408 pixels a side, and gives NaN in between.
python: tiler.py
params:
  H: {min: 512, max: 16384}
  W: {min: 512, max: 16384}
input: {shape: [1, 3, H, W], axes: [n, c, h, w]}
budget: 16 GiB
steps: |
  x = run_tiled(x, model=opaque)
