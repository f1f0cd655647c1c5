budget: 6 GiB
rules:
  hidden-copy: error
  non-contiguous: off
include: ['^specs/']
waive:
  - files: 'dropped'
    rules: [dropped-edge]
