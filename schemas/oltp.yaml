description: The table that sysbench's OLTP tests use.

workloads:
  - name: create_table
    kind: script
    statements:
      - CREATE TABLE IF NOT EXISTS sbtest1 (
          id INTEGER NOT NULL PRIMARY KEY, k INTEGER NOT NULL DEFAULT 0,
          c CHAR(120) NOT NULL DEFAULT '', pad CHAR(60) NOT NULL DEFAULT '')

  - name: create_index
    kind: script
    statements:
      - query: CREATE INDEX k_1 ON sbtest1 (k)
        tolerate: [already_exists]

  - name: drop_table
    kind: script
    manual: true
    statements: [DROP TABLE IF EXISTS sbtest1]
