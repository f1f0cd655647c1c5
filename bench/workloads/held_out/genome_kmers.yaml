# Every 21-mer of a bacterial genome.
name: genome_kmers
input:
  shape: [4641652]
  dtype: int8
steps:
  - unfold(0, 21, 1)
  - contiguous()
