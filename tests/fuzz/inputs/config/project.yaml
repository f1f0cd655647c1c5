version: 1
budget: 2 GiB
rules: {non-contiguous: off, gap: error}
include: ["^specs/"]
exclude: ["(x+)+y"]
