# A broadcast costs no memory, but its elements must still be countable in 63 bits.
input: {shape: [1, 1, 1]}
steps:
  - expand(2 ** 22, 2 ** 22, 2 ** 22)
