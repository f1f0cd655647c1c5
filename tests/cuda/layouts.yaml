# Between them, these take every way through the kernels. test_kernels.py holds them to that.
name: tiled_floats
input: {shape: [2, 70, 9, 13], axes: [n, c, h, w]}
steps: ["permute(0, 2, 3, 1)"]
---
name: tiled_bytes_in_three_rows
input: {shape: [50, 130, 3], axes: [h, w, c], dtype: uint8}
steps: ["x.unfold(0, 21, 20).unfold(1, 61, 50)", "reshape(-1, 3, 21, 61)"]
---
name: tiled_with_borders_and_values
params: {H: {min: 3, max: 40, default: 9}, W: {min: 3, max: 70, default: 37}}
input: {shape: [1, 20, H, W], dtype: int16}
steps:
  - F.pad(x, (1, 1, 1, 1), value=3)
  - x.unfold(2, 3, 1).unfold(3, 3, 1).permute(0, 2, 3, 1, 4, 5)
  - (x * torch.tensor([0.1, 0.2, 0.7]) + 0.3).half()
---
name: tiled_complex
input: {shape: [3, 37, 41], dtype: complex64}
steps: ["transpose(1, 2)", flip(1)]
---
name: runs_of_bytes
input: {shape: [9, 700], strides: [701, 1], dtype: uint8}
steps: ["F.pad(x, (5, 6, 1, 0), value=9)", "unfold(1, 333, 151)"]
---
name: short_runs_of_bytes
input: {shape: [1, 21, 45], dtype: uint8}
steps: ["F.pad(x, (0, 3, 0, 3), mode='replicate')", "x.unfold(1, 8, 8).unfold(2, 8, 8)"]
---
name: runs_with_a_taper
input: {shape: [3, 900]}
steps: ["unfold(1, 64, 23)", x * torch.hann_window(64) - 0.1, bfloat16()]
---
name: rows_shorter_than_a_pack
params: {k: {min: 1, max: 40, default: 21}}
input: {shape: [500], dtype: int8}
steps: ["unfold(0, k, 1)"]
---
name: two_packs_a_thread
input: {shape: [70001, 2], dtype: float64}
steps: ["window(0, 100, 25, edge='shift')", "transpose(1, 2)"]
---
name: past_32_bits
input: {shape: [300, 40], dtype: uint8}
steps: ["x[None].expand(1000000, -1, -1).unfold(2, 8, 4)"]
---
name: tiled_past_32_bits
params: {N: {min: 1, max: 4000000, default: 3999999}, C: {min: 60, max: 70, default: 67}}
input: {shape: [C, 45], dtype: int32}
steps: ["x.t()[None].expand(N, -1, -1)"]
---
name: spread_and_mirrored
params: {T: {min: 40, max: 3000, default: 777}}
input: {shape: [2, T]}
steps: ["F.pad(x, (7, 9), mode='reflect')", "window(1, 16, 5, dilation=2, edge='spread')", flip(1)]
---
name: elements_that_overlap
input: {shape: [6, 7, 3], strides: [2, 3, 0], dtype: int64}
steps: ["roll(2, 1)", "reshape(9, 14)", "x[::2, 1::3]"]
---
name: bytes_in_a_long_row
input: {shape: [3, 1500, 4], dtype: uint8}
steps: ["x[..., :3]", flip(2)]
window_rank: 1
---
name: tiled_with_carries
params: {k: {min: 2, max: 9, default: 7}}
input: {shape: [40, k + 1, 33], dtype: int32}
steps: ["x[:, 1:].permute(2, 0, 1)"]
---
name: mirrored_with_the_edge
input: {shape: [9, 11], library: numpy}
steps:
  - np.pad(x, ((2, 3), (1, 4)), mode='symmetric')
