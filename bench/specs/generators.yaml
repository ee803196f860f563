generators:
  key: {type: int_uniform, min: 1, random_salt: 9000}
  short: {type: str_histo_prefix_len, cardinality: 10000000000, len: [{min: 101, max: 200, pct: 100}]}
  long: {type: str_histo_prefix_len, cardinality: 10000000000, len: [{min: 70000, max: 80000, pct: 100}]}
workloads:
  - {name: key, params: [key], transaction: [SELECT $1]}
  - {name: short, params: [short], transaction: [SELECT $1]}
  - {name: long, params: [long], transaction: [SELECT $1]}
