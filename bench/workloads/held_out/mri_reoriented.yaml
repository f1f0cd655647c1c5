# Four MRI contrasts, turned to axial slices and flipped to the other convention.
name: mri_reoriented
input:
  shape: [4, 240, 240, 155]
  dtype: int16
steps:
  - permute(0, 3, 2, 1)
  - flip((2, 3))
  - contiguous()
