# Merging heads after a transpose. It works with one head or one token, and with nothing else.
input: {shape: [8, 12, 196, 64], axes: [n, head, t, d]}
steps:
  - transpose(1, 2)
  - view(8, 196, 768)
