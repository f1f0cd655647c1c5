# Each 2 by 2 block of tokens becomes one token.
name: patch_merging
input: {shape: [32, 56, 56, 96], dtype: float32}
steps: |
  x = torch.cat([x[:, 0::2, 0::2], x[:, 1::2, 0::2], x[:, 0::2, 1::2], x[:, 1::2, 1::2]], -1)
