# Loops that cut tiles. The largest has too many turns to unroll, even for the reference.
name: pulled_back_tiles
params: {H: {min: 14, max: 700, default: 690}, W: {min: 14, max: 500, default: 471}}
input: {shape: [2, H, W], dtype: int32}
steps: |
  tiles = []
  for top in range(0, H, 13):
      for left in range(0, W, 11):
          y, z = max(0, min(top, H - 14)), min(left, W - 14)
          tiles.append(x[:, y:y + 14, z:z + 14])
  x = torch.stack(tiles)
---
name: padded_last_frame
params: {T: {min: 1, max: 9000, default: 8003}}
input: {shape: [2, T], dtype: int32}
steps: |
  frames = []
  for start in range(0, T, 7):
      frame = x[:, start:start + 9]
      frames.append(F.pad(frame, (0, 9 - frame.shape[1]), value=-1) * 2)
  x = torch.cat(frames)
---
name: every_other_tile_flipped
params: {T: {min: 8, max: 9000, default: 7001}}
input: {shape: [T]}
steps: |
  tiles = []
  for i in range(T // 4 - 1):
      tile = x[4 * i:4 * i + 8]
      tiles.append(tile.flip(0) if i % 2 else tile)
  x = torch.stack(tiles + [x[-8:]])
