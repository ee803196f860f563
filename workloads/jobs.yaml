name: jobs
description: A first example. Fill a job table, then read and reassign jobs beside a report.

include: [schemas/keyspace]

vars:
  rows: 100000

generators:
  job_id: {type: int, range: [1, 1000000000000], unique: true}
  node: {type: int, range: [1, 10]}
  address: {type: fake, of: url}

workloads:
  - name: schema
    kind: script
    statements:
      - CREATE TABLE IF NOT EXISTS jobs (job_id BIGINT PRIMARY KEY, name TEXT, config TEXT, node_id INT)

  - name: fill
    kind: populate
    table: jobs
    rows: rows
    # address:1 is the same generator with another salt, so the two columns differ.
    columns: {job_id: job_id, name: address, config: "address:1", node_id: node}

  - name: read_job
    description: Read a loaded job. A few are far more popular than the rest.
    params:
      job: {type: row, of: fill, distribution: zipfian, exponent: 0.99}
    transaction:
      - query: SELECT name FROM jobs WHERE job_id = $job.job_id
        num_rows: 1

  - name: move_job
    description: Move each job to another node, in the order in which they were loaded.
    params: [job_id]
    rollover_thresh: rows
    repeat: true
    transaction:
      - query: SELECT node_id FROM jobs WHERE job_id = $1
        result_name: read
        num_rows: 1
      - query:
          default: UPDATE jobs SET node_id = $read:1:int + 10 WHERE job_id = $1
          cassandra: UPDATE jobs SET node_id = (int) $read:1:int + 10 WHERE job_id = $1
        num_rows: 1

  - name: app
    kind: mix
    weights: {read_job: 9, move_job: 1}
    concurrency: 8

  - name: jobs_per_node
    description: A report that scans the table once a second.
    kind: query
    params:
      top: {type: choice, values: [5, 10]}
    query:
      default: SELECT node_id, count(*) FROM jobs GROUP BY node_id ORDER BY 2 DESC LIMIT ${top}
      cassandra: SELECT job_id FROM jobs WHERE node_id = $top LIMIT 100 ALLOW FILTERING
    interval: 1s

  - name: drop
    kind: script
    manual: true
    statements: [DROP TABLE IF EXISTS jobs]

phases:
  - {name: populate, in_order: [create_keyspace, schema, fill]}
  - {name: measure, together: [app, jobs_per_node], warmup: 1s, duration: 10s}
  - {name: cleanup, in_order: [drop]}

thresholds:
  - read_job.row_mismatches == 0
  - move_job.p99_ms < 2000
