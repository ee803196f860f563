description: On CQL, makes the URL's keyspace if it does not exist. For other replication, make it yourself first.

workloads:
  - name: create_keyspace
    kind: script
    statements:
      - when: database != ""
        query:
          default: skip
          cassandra: >-
            CREATE KEYSPACE IF NOT EXISTS "${database}"
            WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1}
