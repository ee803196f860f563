description: The four tables that pgbench uses.

workloads:
  - name: create_tables
    kind: script
    statements:
      - CREATE TABLE IF NOT EXISTS pgbench_branches (bid INT NOT NULL PRIMARY KEY, bbalance INT, filler CHAR(88))
      - CREATE TABLE IF NOT EXISTS pgbench_tellers (tid INT NOT NULL PRIMARY KEY, bid INT, tbalance INT, filler CHAR(84))
      - CREATE TABLE IF NOT EXISTS pgbench_accounts (
          aid ${account_type()} NOT NULL PRIMARY KEY, bid INT, abalance INT, filler CHAR(84))
      - CREATE TABLE IF NOT EXISTS pgbench_history (
          tid INT, bid INT, aid ${account_type()}, delta INT, mtime TIMESTAMP NULL, filler CHAR(22))

  - name: analyze
    kind: script
    statements:
      - default: ANALYZE
        postgres: VACUUM ANALYZE pgbench_branches, pgbench_tellers, pgbench_accounts
        mysql: ANALYZE TABLE pgbench_branches, pgbench_tellers, pgbench_accounts

  - name: drop_tables
    kind: script
    manual: true
    statements:
      - for_each: {const: [pgbench_history, pgbench_accounts, pgbench_tellers, pgbench_branches]}
        as: table
        do:
          - DROP TABLE IF EXISTS ${ident(table)}

vars:
  scale: 1

functions:
  account_type: 'ident(scale < 20000 ? "INTEGER" : "BIGINT")'
