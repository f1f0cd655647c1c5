# Each layout's own generated tests are built and run. Between them they use every kind of move.
name: every_padding
input: {shape: [2, 9, 11], axes: [c, h, w], dtype: int32}
steps:
  - F.pad(x, (2, 3, 0, 0), mode='reflect')
  - F.pad(x, (1, 0, 2, 1), mode='replicate')
  - F.pad(x, (3, 2, 1, 1), mode='circular')
  - F.pad(x, (1, 2, -1, 1), value=7)
  - window(1, 4, 3, edge='shift')
  - window(2, 9, 5, edge='spread')
---
name: symmetric_numpy
input: {shape: [7, 10], dtype: float64, library: numpy}
steps:
  - np.pad(x, ((2, 3), (4, 1)), mode='symmetric')
  - x[::-1, ::2]
  - sliding_window_view(x, 3, 0)
---
name: rolled_and_regrouped
input: {shape: [6, 10, 3], dtype: int64, layout: column_major}
steps:
  - roll((2, -3), (0, 1))
  - flip([1])
  - reshape(4, 45)
  - unfold(1, 12, 7)
---
name: normalised_patches
input: {shape: [20, 27, 3], strides: [96, 3, 1], axes: [h, w, c], dtype: uint8}
steps:
  - permute(2, 0, 1)
  - F.pad(x, (0, 5, 0, 4), value=128)
  - x / 255
  - (x - torch.tensor([0.485, 0.456, 0.406]).view(3, 1, 1)) / 0.226
  - x.unfold(1, 8, 8).unfold(2, 16, 8)
  - x * torch.hann_window(16)
  - x.permute(1, 2, 0, 3, 4).half()
stitch: {blend: gaussian, channels: 2, scale: 2}
---
name: strided_copy
input: {shape: [2, 3, 4, 5], layout: channels_last}
steps:
  - x.transpose(0, 3).clone()
  - as_strided((4, 6), (7, 3), 5)
---
name: strided_pitch
input: {shape: [6, 5], strides: [8, 1]}
steps: ["as_strided((3, 2, 2), (8, 8, 1), 1)"]
---
name: complex_halves
input: {shape: [5, 8], dtype: complex64}
steps: ["unfold(1, 3, 2)", view_as_real, x * 2]
---
name: complex_arithmetic
input: {shape: [5, 8], dtype: int16}
steps: [to(torch.complex128), "F.pad(x, (1, 0), value=2)", (3 - x) / 7]
---
name: complex_pairs
input: {shape: [9, 2], dtype: float64}
steps: [view_as_complex, "as_strided((3, 4), (2, 1))"]
---
name: folded_with_gaps
input: {shape: [1, 8, 6], dtype: bfloat16}
steps: ["F.fold(x, (5, 8), 2, stride=3)"]
---
name: folded_interleaved
input: {shape: [1, 2, 2]}
steps: ["F.fold(x, (1, 4), (1, 2), dilation=2)"]
---
name: pooled_flags
input: {shape: [3, 17], dtype: bool}
steps: ["unfold(1, 4, 2)", amax(2)]
---
name: single_number
input: {shape: []}
steps: [clone]
---
name: nothing
input: {shape: [4, 6]}
steps: ["x[:, 3:3]"]
---
name: only_padding
input: {shape: [0], dtype: int16}
steps: ["F.pad(x, (2, 1), value=-5)"]
---
name: too_large_to_hold
input: {shape: [1, 3, 1024, 1024]}
steps: ["x.unfold(2, 256, 1).unfold(3, 256, 1)", "permute(0, 2, 3, 1, 4, 5)"]
---
name: wide_columns
input: {shape: [1, 2, 45, 90], dtype: float64}
steps: ["F.unfold(x, (3, 40), padding=2, stride=(2, 25))"]
---
name: many_value_steps
input: {shape: [3, 5], dtype: float16}
steps: |
  for i in range(7):
      x = x * 0.75 + i
