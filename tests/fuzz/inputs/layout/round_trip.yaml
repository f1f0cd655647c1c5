params: {H: {min: 4, max: 32, multiple_of: 4}}
input: {shape: [2, 4, H, 8], layout: channels_last}
expect: {round_trip: true}
steps:
  - roll((1, 2), (2, 3))
  - F.pixel_unshuffle(x, 2)
  - rearrange('n c (h p) w -> n h (c p) w', p=2)
  - flip(3)
  - movedim(1, 2)
  - unflatten(1, (-1, 2))
  - transpose(2, 3)
  - flatten(2, 3)
  - F.pixel_shuffle(x, 2)
  - view_as(input)
