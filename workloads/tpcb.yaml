name: tpcb
description: The bank transfer that pgbench runs, derived from TPC-B.

include: [schemas/tpcb]

vars:
  scale: 1        # branches; each has 10 tellers and 100,000 accounts
  clients: 8
  pipeline: false

workloads:
  - name: branches
    kind: populate
    table: pgbench_branches
    rows: scale
    columns: {bid: index + 1, bbalance: 0}

  - name: tellers
    kind: populate
    table: pgbench_tellers
    parent: branches
    rows: 10
    columns: {tid: index + 1, bid: parent.bid, tbalance: 0}

  - name: accounts
    kind: populate
    table: pgbench_accounts
    parent: branches
    rows: 100000
    columns: {aid: index + 1, bid: parent.bid, abalance: 0, filler: {const: ""}}

  - name: transfer
    description: Change the balance of an account, a teller and a branch, and record it.
    concurrency: clients
    pipeline: pipeline
    params:
      account: uniform(1, 100000 * scale)
      teller: uniform(1, 10 * scale)
      branch: uniform(1, scale)
      delta: uniform(-5000, 5000)
    transaction:
      - query: UPDATE pgbench_accounts SET abalance = abalance + $delta WHERE aid = $account
        num_rows: 1
      - query: SELECT abalance FROM pgbench_accounts WHERE aid = $account
        num_rows: 1
      - query: UPDATE pgbench_tellers SET tbalance = tbalance + $delta WHERE tid = $teller
        num_rows: 1
      - query: UPDATE pgbench_branches SET bbalance = bbalance + $delta WHERE bid = $branch
        num_rows: 1
      - query: INSERT INTO pgbench_history (tid, bid, aid, delta, mtime)
          VALUES ($teller, $branch, $account, $delta, CURRENT_TIMESTAMP)

phases:
  - {name: populate, in_order: [create_tables, branches, tellers, accounts, analyze]}
  - {name: measure, together: [transfer], warmup: 1s, duration: 10s}
  - {name: cleanup, in_order: [drop_tables]}

metrics:
  tps: transfer.per_second

thresholds:
  - transfer.row_mismatches == 0
