name: htap
description: What do reports do to transactions, and how stale is the replica? Runs tpcc alone, analytics alone, then both.

include: [tpcc, tplytics]

vars:
  period: 60s    # of each of the three phases

targets:
  primary: {}
  replica: {}    # analytics run here, which is the primary unless --target replica=URL is given

workloads:
  - name: concurrent
    target: replica

  - name: lag
    kind: heartbeat
    write: primary
    read: [replica]
    interval: 100ms

  - name: catch_up
    description: Waits for a replica to have the last table that was loaded.
    target: replica
    run_without_tx: true
    retries: 10000
    transaction:
      - {query: SELECT 1 FROM new_order WHERE no_w_id = $warehouses AND no_d_id = 10 LIMIT 1, result_name: last, tolerate: [syntax], num_rows: 1}
      - {check: last.row_count == 1, else: retry}

  - name: drop_heartbeat
    kind: script
    manual: true
    statements: [DROP TABLE IF EXISTS tplytics_heartbeat]

phases:
  - name: populate
    in_order: [create_tables, items, warehouse_rows, stock, districts, customers, payments, orders, order_lines, undelivered, create_indexes, catch_up]
  - {name: oltp_alone, together: [tpcc], warmup: 5s, duration: period}
  - {name: olap_alone, together: [concurrent], warmup: 5s, duration: period}
  - {name: both, together: [tpcc, concurrent, lag], warmup: 5s, duration: period}
  - {name: cleanup, in_order: [drop_tables, drop_heartbeat]}

metrics:
  # Throughput alone over throughput together: 1 means that nothing was lost, and 2 that half was.
  oltp_slowdown: phases.oltp_alone.tpcc.per_second / phases.both.tpcc.per_second
  olap_slowdown: phases.olap_alone.concurrent.per_second / phases.both.concurrent.per_second
  lag_p99_ms: lag.replica.lag_p99_ms
