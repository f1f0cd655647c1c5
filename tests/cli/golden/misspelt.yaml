input: {shape: [4, 6]}
stpes: []
---
input: {shape: [4, 6]}
steps: [t(), unfodl(0, 2, 2)]
