params: {H: &range {min: 1, max: "1_024"}, W: {<<: *range, default: 8}}
input: {shape: 1x3x224x224, dtype: fp16}
budget: 1.5 GiB
steps:
  - unfold: {dimension: 2, size: 16, step: 16}
  - step: "x = x[:, 1:]"
    allow: [gap]
---
{"input": {"shape": [4]}, "steps": []}
