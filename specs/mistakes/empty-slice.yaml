# The padding comes off again, except where there was none: `[:-0]` is empty.
params:
  T: {min: 256, max: 48000}
input:
  shape: [1, T]
  axes: [n, t]
steps: |
  extra = -T % 256
  x = opaque(F.pad(x, (0, extra)))[:, :-extra]
