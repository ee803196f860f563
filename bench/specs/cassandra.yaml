workloads:
  - {name: schema, kind: script, statements: ["CREATE TABLE IF NOT EXISTS kv (id BIGINT PRIMARY KEY, body TEXT)"]}
  - {name: fill, kind: populate, table: kv, rows: 100000, columns: {id: index, body: alnum(100)}}
  - name: read
    concurrency: 32
    params: {id: "uniform(0, 99999)"}
    transaction: [SELECT body FROM kv WHERE id = $id]
  - name: insert
    concurrency: 32
    params: {id: "uniform(0, 99999)", body: alnum(100)}
    transaction: ["INSERT INTO kv (id, body) VALUES ($id, $body)"]
