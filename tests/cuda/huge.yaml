# One launch writes more than 2^31 elements. Only a real device has the time for these.
name: huge_direct
input: {shape: [70000, 1100], dtype: uint8}
steps: ["unfold(1, 31, 1)"]
---
name: huge_tiled
input: {shape: [47000, 47001], dtype: uint8}
steps: [t()]
