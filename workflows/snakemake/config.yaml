# Paths are from the working folder.
shards: [shard1.tsv, shard2.tsv]
training: training.tsv
validation: validation.tsv
options:
  tally: --score 'worst perimeter' --label diagnosis
  threshold: --intervals
  select: --label diagnosis -k 3
  validate: --intervals
