name: ycsb
description: The key-value workloads A to F of the Yahoo! Cloud Serving Benchmark.

include: [schemas/ycsb]

vars:
  rows: 100000
  clients: 8
  field_length: 100
  workload: a       # the one that measure runs
  shares:
    a: {read: 50, update: 50}
    b: {read: 95, update: 5}
    c: {read: 100}
    d: {read_latest: 95, insert: 5}
    e: {scan: 95, insert: 5}
    f: {read: 50, read_modify_write: 50}

generators:
  # Keys are scattered, so the popular rows, which are those loaded first, are too.
  key_number: {type: int, range: [1000000000000000000, 9000000000000000000], unique: true}
  popular: {type: int, range: [0, rows - 1], distribution: zipfian, exponent: 0.99}

functions:
  key_of: {args: [n], value: '"user" + string(at(key_number, n))'}
  text: alnum(field_length)
  share: {args: [operation], value: "shares[lower(workload)]?.[operation] ?? 0"}

workloads:
  - name: fill
    kind: populate
    table: usertable
    rows: rows
    columns: &record
      ycsb_key: key_of(index)
      field0: text()
      field1: text()
      field2: text()
      field3: text()
      field4: text()
      field5: text()
      field6: text()
      field7: text()
      field8: text()
      field9: text()

  - name: stored
    description: Finds where earlier runs stopped inserting.
    kind: discover
    transaction:
      # Counting is too slow on CQL, where inserting a key again does no harm.
      - {query: {default: SELECT count(*) AS n FROM usertable, cassandra: skip}, result_name: counted}
      - let: {records: "max(counted.n ?? 0, rows)"}

  - name: read
    params: {key: key_of(draw(popular))}
    transaction:
      - &read {query: SELECT * FROM usertable WHERE ycsb_key = $key, num_rows: 1}

  - name: update
    description: Rewrite one field.
    run_without_tx: true
    params: &change {key: key_of(draw(popular)), field: "uniform(0, 9)", text: text()}
    transaction:
      - &write
        do:
          - {when: field == 0, query: UPDATE usertable SET field0 = $text WHERE ycsb_key = $key, num_rows: 1}
          - {when: field == 1, query: UPDATE usertable SET field1 = $text WHERE ycsb_key = $key, num_rows: 1}
          - {when: field == 2, query: UPDATE usertable SET field2 = $text WHERE ycsb_key = $key, num_rows: 1}
          - {when: field == 3, query: UPDATE usertable SET field3 = $text WHERE ycsb_key = $key, num_rows: 1}
          - {when: field == 4, query: UPDATE usertable SET field4 = $text WHERE ycsb_key = $key, num_rows: 1}
          - {when: field == 5, query: UPDATE usertable SET field5 = $text WHERE ycsb_key = $key, num_rows: 1}
          - {when: field == 6, query: UPDATE usertable SET field6 = $text WHERE ycsb_key = $key, num_rows: 1}
          - {when: field == 7, query: UPDATE usertable SET field7 = $text WHERE ycsb_key = $key, num_rows: 1}
          - {when: field == 8, query: UPDATE usertable SET field8 = $text WHERE ycsb_key = $key, num_rows: 1}
          - {when: field == 9, query: UPDATE usertable SET field9 = $text WHERE ycsb_key = $key, num_rows: 1}

  - name: read_modify_write
    run_without_tx: true
    params: *change
    transaction: [*read, *write]

  - name: insert
    first_index: stored.records
    params: *record
    transaction:
      - query: INSERT INTO usertable (ycsb_key, field0, field1, field2, field3, field4, field5, field6, field7, field8, field9)
          VALUES ($ycsb_key, $field0, $field1, $field2, $field3, $field4, $field5, $field6, $field7, $field8, $field9)
        # An earlier run that was cut off leaves gaps, so the count falls just short of its last key.
        tolerate: [constraint]

  - name: read_latest
    description: Read a recent insert, staying behind those that may still be in flight.
    params:
      age: draw(popular)
      key: key_of(max(next_index(insert) - workers - 1 - age, 0))
    transaction: [*read]

  - name: scan
    params: {key: key_of(draw(popular)), length: "uniform(1, 100)"}
    transaction:
      - default: SELECT * FROM usertable WHERE ycsb_key >= $key ORDER BY ycsb_key LIMIT $length
        cassandra: SELECT * FROM usertable WHERE token(ycsb_key) >= token($key) LIMIT $length

  - name: ycsb
    kind: mix
    concurrency: clients
    weights:
      read: share("read")
      update: share("update")
      insert: share("insert")
      read_latest: share("read_latest")
      scan: share("scan")
      read_modify_write: share("read_modify_write")

phases:
  - {name: populate, in_order: [create_keyspace, create_table, fill]}
  - &measure {name: measure, together: [ycsb], warmup: 1s, duration: 10s}
  - {<<: *measure, name: a, manual: true, set: {workload: a}, description: "Half reads, half updates"}
  - {<<: *measure, name: b, manual: true, set: {workload: b}, description: "95% reads, 5% updates"}
  - {<<: *measure, name: c, manual: true, set: {workload: c}, description: "Reads only"}
  - {<<: *measure, name: d, manual: true, set: {workload: d}, description: "95% reads of recent rows, 5% inserts"}
  - {<<: *measure, name: e, manual: true, set: {workload: e}, description: "95% short scans, 5% inserts"}
  - {<<: *measure, name: f, manual: true, set: {workload: f}, description: "Half reads, half read-modify-writes"}
  - {name: cleanup, in_order: [drop_table]}

metrics:
  ops_per_second: ycsb.per_second

thresholds:
  - read.row_mismatches == 0
