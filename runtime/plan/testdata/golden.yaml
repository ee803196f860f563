# Every way of making data. What this gives for a seed must never change: see golden_test.go.
vars: {rows: 5000}
generators:
  id: {type: int, range: [1, 1000000000000], unique: true}
  salted: {type: int_uniform, min: 1, unique: true, random_salt: 9000}
  text:
    type: str_histo_prefix_len
    len: [{min: 12, max: 20, pct: 40}, {min: 21, max: 30, pct: 60}]
    prefix: [{str: "ftp://", pct: 50}, {str: "rsync://", pct: 50}]
  few: {type: text, cardinality: 7}
  tags: {type: list, of: {type: fake, of: word}, len: [1, 4], distinct: true, sort: true}
functions:
  twice: {args: [n], value: "uniform(1, n) + uniform(1, n)"}
workloads:
  - name: parents
    kind: populate
    table: parents
    rows: rows
    let: {limit: "uniform(1, 50)"}
    columns:
      id: id
      salted: salted
      text: text
      offset: text:10
      few: few
      unique_text: {type: text, unique: true}
      below: {type: int, range: [0, limit], except: 1, null_pct: 20}
      zipfian: {type: int, range: [1, 1000000], distribution: zipfian}
      scrambled: {type: int, range: [1, 1000], distribution: zipfian, exponent: 1, scramble: true}
      latest: {type: int, range: [1, 1000], distribution: latest, exponent: 1.5}
      gaussian: {type: int, range: [1, 1000], distribution: gaussian}
      exponential: {type: int, range: [1, 1000], distribution: exponential}
      hotspot: {type: int, range: [1, 1000], distribution: hotspot}
      price: {type: decimal, range: [0.01, 99.99]}
      day: {type: date, range: [2020-01-31, 2024-12-31], step: month}
      at: {type: timestamp, range: [2020-01-01, 2021-01-01]}
      number: {type: sequence, start: 10, step: 5}
      colour: {type: choice, values: [red, green, blue], weights: [1, 2, 3]}
      size: {type: choice, values: [1, 2.5, null]}
      v4: {type: uuid}
      v7: {type: uuid, version: 7}
      blob: {type: bytes, len: [4, 12], compressibility: 0.25}
      tags: tags
      document: {type: json, fields: {n: "uniform(1, 9)", inner: {type: json, fields: {s: alnum(3)}}}, cardinality: 50}
      bell: {type: int_gaussian, mean: 200, sd: 3000, cardinality: 1000}
      real: {type: float_histo, value: [{min: 0, max: 1, pct: 30}, {min: 5, max: 9, pct: 70}]}
      recent: {type: timestamp_offset, offset: -5m, max_deviation: 10s}
      drawn: "[draw(id), at(id, 0), twice(6), chance(0.5), nurand(255, 0, 999, 7), permute(index, rows, 3)]"
      spelt: 'alnum(1, 12) + digits(3) + digits("-##") + string(uniform(0.00, 1.00))'
  - name: people
    kind: populate
    table: people
    parent: parents
    rows: uniform(0, 3)
    let: {other: {type: row, of: parents, distribution: zipfian}}
    columns:
      parent_id: parent.id
      child: child
      friend: other.id
      email: {type: fake, of: email, unique: true}
      name: {type: fake, of: name}
      username: {type: fake, of: username}
      url: {type: fake, of: url}
      phone: {type: fake, of: phone}
      street: {type: fake, of: street}
      city: {type: fake, of: city}
      state: {type: fake, of: state}
      country: {type: fake, of: country}
      zip: {type: fake, of: zip}
      company: {type: fake, of: company}
      address: {type: fake, of: ipv4}
      about: {type: fake, of: paragraph}
