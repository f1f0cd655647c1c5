# MAE: the targets for masked patches. Unlike ViT's tokens, each has its channels last.
params:
  S: {min: 32, max: 512, multiple_of: 16, default: 224}
  p: 16
input:
  shape: [64, 3, S, S]
  axes: [n, c, h, w]
steps:
  - reshape(64, 3, S // p, p, S // p, p)
  - torch.einsum('nchpwq->nhwpqc', x)
  - contiguous()
  - view(64, (S // p) ** 2, p * p * 3)
expect:
  same_as: ["rearrange(x, 'n c (h p) (w q) -> n (h w) (p q c)', p=p, q=p)"]
