name: oltp
description: Point selects, read-only, read-write and write-only transactions on sysbench's table.

include: [schemas/oltp]

vars:
  rows: 100000
  clients: 8
  pipeline: false
  distribution: uniform   # of the keys that transactions use
  range_size: 100

generators:
  key: {type: int, range: [1, rows], distribution: distribution}

functions:
  ten_groups: 'digits(repeat("###########-", 10)[:-1])'
  five_groups: 'digits(repeat("###########-", 5)[:-1])'

workloads:
  - name: fill
    kind: populate
    table: sbtest1
    rows: rows
    columns: {id: index + 1, k: "uniform(1, rows)", c: ten_groups(), pad: five_groups()}

  - name: point_select
    description: One row by its key, in autocommit.
    concurrency: clients
    params: {id: draw(key)}
    transaction:
      - query: SELECT c FROM sbtest1 WHERE id = $id
        num_rows: 1

  - name: read_only
    description: Ten point selects and four range reads.
    concurrency: clients
    pipeline: pipeline
    transaction:
      - &reads
        do:
          - for_each: 1..10
            do:
              - let: {id: draw(key)}
              - SELECT c FROM sbtest1 WHERE id = $id
          - let: {lo: draw(key), hi: lo + range_size - 1}
          - SELECT c FROM sbtest1 WHERE id BETWEEN $lo AND $hi
          - let: {lo: draw(key), hi: lo + range_size - 1}
          - SELECT sum(k) FROM sbtest1 WHERE id BETWEEN $lo AND $hi
          - let: {lo: draw(key), hi: lo + range_size - 1}
          - SELECT c FROM sbtest1 WHERE id BETWEEN $lo AND $hi ORDER BY c
          - let: {lo: draw(key), hi: lo + range_size - 1}
          - SELECT DISTINCT c FROM sbtest1 WHERE id BETWEEN $lo AND $hi ORDER BY c

  - name: write_only
    description: Update an indexed and a plain column, then delete a row and insert it again.
    concurrency: clients
    pipeline: pipeline
    transaction:
      - &writes
        do:
          - let: {id: draw(key)}
          - UPDATE sbtest1 SET k = k + 1 WHERE id = $id
          - let: {id: draw(key), c: ten_groups()}
          - UPDATE sbtest1 SET c = $c WHERE id = $id
          - let: {id: draw(key), k: draw(key), c: ten_groups(), pad: five_groups()}
          - DELETE FROM sbtest1 WHERE id = $id
          # On PostgreSQL a DELETE that waited for another such transaction misses its new row.
          - default: INSERT INTO sbtest1 (id, k, c, pad) VALUES ($id, $k, $c, $pad)
            postgres: INSERT INTO sbtest1 (id, k, c, pad) VALUES ($id, $k, $c, $pad) ON CONFLICT (id) DO NOTHING

  - name: read_write
    description: The reads of read_only, then the writes of write_only.
    concurrency: clients
    pipeline: pipeline
    transaction: [*reads, *writes]

phases:
  - {name: populate, in_order: [create_table, fill, create_index]}
  - {name: measure, together: [read_write], warmup: 1s, duration: 10s}
  - {name: point_select, manual: true, together: [point_select], warmup: 1s, duration: 10s}
  - {name: read_only, manual: true, together: [read_only], warmup: 1s, duration: 10s}
  - {name: write_only, manual: true, together: [write_only], warmup: 1s, duration: 10s}
  - {name: read_write, manual: true, together: [read_write], warmup: 1s, duration: 10s}
  - {name: cleanup, in_order: [drop_table]}

thresholds:
  - point_select.row_mismatches == 0
