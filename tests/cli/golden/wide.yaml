{description: "窓の形", input: {shape: [18]},	steps: ["unfold(0, 4, 4)"]}
---
{description: "A line that is far too long to show in full, as a program that writes JSON might leave it", input: {shape: [3]}, steps: ["unfold(0, 4, 4)"], budget: 1 GiB, large: 64 MiB, max_expansion: 4, version: 1, name: a_name_that_runs_past_the_end_of_what_is_shown}
