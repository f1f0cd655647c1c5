name: written
params: {T: {min: 7, max: 23}}
assume: [T % 2 == 1]
input: {shape: [2, T]}
steps: |
  out = torch.zeros_like(x)
  for t in range(0, T - 3, 2):
      out[:, t:t + 4] = (x * 2)[:, t:t + 4]
  return out
---
name: joined
params: {T: {min: 9, max: 23}}
assume: [T % 4 > 0]
input: {shape: [2, T]}
steps: |
  return torch.cat([(x * 2)[:, t:t + 4] for t in range(0, T - 3, 4)], dim=1)
