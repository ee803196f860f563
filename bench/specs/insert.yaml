workloads:
  - name: schema
    kind: script
    statements: [DROP TABLE IF EXISTS notes, CREATE TABLE notes (body TEXT)]
  - name: insert
    concurrency: 8
    params: {body: alnum(1024)}
    transaction: [INSERT INTO notes (body) VALUES ($body)]
