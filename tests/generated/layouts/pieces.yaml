# Results that are made of pieces. test_pieces.py says which of these must need no choice.
name: merged_patches
params: {H: {min: 1, max: 14, default: 7}, W: {min: 1, max: 14, default: 10}}
input: {shape: [2, H, W, 3]}
steps: |
  x = F.pad(x, (0, 0, 0, W % 2, 0, H % 2))
  x = torch.cat([x[:, r::2, c::2] for c in (0, 1) for r in (0, 1)], dim=-1)
---
name: on_a_canvas
params: {H: {min: 1, max: 20, default: 11}, W: {min: 1, max: 20, default: 20}}
input: {shape: [H, W, 3], dtype: uint8}
steps: |
  canvas = torch.full((3, 20, 20), 114, dtype=torch.uint8)
  top, left = (20 - H) // 2, (20 - W) // 2
  canvas[:, top:top + H, left:left + W] = x.permute(2, 0, 1)
  x = canvas / 255
---
name: shifted_by_cat
params: {T: {min: 8, max: 60}, by: {min: 1, max: 7}}
input: {shape: [2, T], dtype: int32}
steps: ["torch.cat((x[:, -by:], x[:, :-by]), dim=1)"]
---
name: mirrored_by_cat
input: {shape: [3, 40]}
steps: ["torch.cat((x[:, 1:6].flip(1), x, x[:, -9:-1].flip(1)), 1)", "unfold(1, 16, 5)"]
---
name: listed_tiles
input: {shape: [2, 21, 17]}
steps: |
  x = torch.stack([x[:, i:i + 8, j:j + 8] for i in (0, 6, 12, 13) for j in (0, 6, 9)])
---
name: five_crops
params: {H: {min: 6, max: 16, default: 9}, W: {min: 6, max: 16, default: 12}}
input: {shape: [3, H, W]}
steps: |
  places = [(0, 0), (0, W - 6), (H - 6, 0), (H - 6, W - 6), ((H - 6) // 2, (W - 6) // 2)]
  x = torch.stack([x[:, i:i + 6, j:j + 6] for i, j in places])
---
name: with_a_token
input: {shape: [2, 5, 4]}
steps: ["torch.cat([x.new_zeros(2, 1, 4), x, torch.full((2, 2, 4), -1.5)], 1)"]
---
name: crops_and_flips
params: {H: {min: 6, max: 16, default: 9}, W: {min: 6, max: 16, default: 12}}
input: {shape: [3, H, W]}
steps: |
  top, left = (H - 6) // 2, (W - 6) // 2
  crops = [x[..., :6, :6], x[..., -6:, -6:].flip(2), x[..., top:top + 6, left:left + 6].transpose(1, 2)]
  x = torch.stack(crops)
---
name: mixed_runs
params: {T: {min: 1, max: 90, default: 50}}
input: {shape: [3, T], dtype: int64}
steps: |
  inner = torch.cat([x.flip(0)[:, ::2], torch.ones(3, 2, dtype=torch.int8), x * 3], 1)
  x = torch.cat([x[:, 1:], inner, x.int()], 1)
---
name: written_over
input: {shape: [2, 12, 40]}
steps: |
  y = x.clone()
  row = y[1].t()
  y[:, 3:7, 10:30] = 0.5
  y[0, 1::3, ::2] = x[1, :4, 20:]
  y.view(2, -1)[:, 100:150] *= 2
  y[1, 5] = y[0, 4]
  x = torch.cat([row.t(), y[0]]).unfold(0, 6, 6)
---
name: written_backwards
input: {shape: [6, 9], dtype: int32, library: numpy}
steps: |
  out = np.empty((6, 18), np.float64)
  out[:, ::-2] = x
  out[::-1, ::2] = x[:1]
  x = out
---
name: averaged_pieces
input: {shape: [4, 30]}
steps: ["torch.stack([x[:, :-2], x[:, 2:].flip(0), x[:, 1:-1] * 2], 2).mean(2)", "F.pad(x, (1, 1))"]
---
name: long_runs
params: {N: {min: 1, max: 300, default: 280}}
input: {shape: [N, 3, 1301]}
steps: ["torch.cat([torch.cat([x[:, :, 3:], x[:, :, ::9]], 2), x.flip(0).repeat(1, 1, 2)[..., :1443]], 1)"]
