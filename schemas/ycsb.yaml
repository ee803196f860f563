description: YCSB's table, with a key and ten fields.

include: [schemas/keyspace]

workloads:
  - name: create_table
    kind: script
    statements:
      - default: CREATE TABLE IF NOT EXISTS usertable (ycsb_key VARCHAR(64) PRIMARY KEY,
          field0 TEXT, field1 TEXT, field2 TEXT, field3 TEXT, field4 TEXT, field5 TEXT, field6 TEXT, field7 TEXT, field8 TEXT, field9 TEXT)
        cassandra: CREATE TABLE IF NOT EXISTS usertable (ycsb_key TEXT PRIMARY KEY,
          field0 TEXT, field1 TEXT, field2 TEXT, field3 TEXT, field4 TEXT, field5 TEXT, field6 TEXT, field7 TEXT, field8 TEXT, field9 TEXT)

  - name: drop_table
    kind: script
    manual: true
    statements: [DROP TABLE IF EXISTS usertable]
