# Weather fields, wrapped in longitude and reflected at the poles.
name: globe_padding
input:
  shape: [26, 721, 1440]
  dtype: float32
steps:
  - F.pad(x, (5, 5, 0, 0), mode='circular')
  - F.pad(x, (0, 0, 5, 5), mode='reflect')
