# Value steps on rows that are long enough for vectors.
name: half_by_table
input: {shape: [20, 45, 3], dtype: uint8}
steps:
  - F.pad(x.permute(2, 0, 1), (1, 1))
  - (x.half() / 255 - torch.tensor([0.48, 0.46, 0.41]).half().view(3, 1, 1)) / 0.27
---
name: quantised_by_line
input: {shape: [20, 45, 3], dtype: int8}
steps:
  - (x / 255 - torch.tensor([0.48, 0.46, 0.41])) / 0.27
  - (x / 0.0187).round().clamp(-128, 127).to(torch.int8)
---
name: every_other_half
input: {shape: [9, 1900], dtype: float16}
steps: ["x[:, ::19].abs().sqrt()", "(3 / (x + 1)).bfloat16() * 7", "x.ceil() - 0.5"]
---
name: whole_numbers
input: {shape: [1000], dtype: int16}
steps:
  - unfold(0, 50, 20)
  - (((x << 2) // 8).abs() * 5).int() & 0x7FF0
  - (x * torch.arange(50, dtype=torch.int32) >> 3).clamp(9, 60000).to(torch.uint16)
