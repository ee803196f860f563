targets:
  primary: {}
workloads:
  - {name: everything, kind: query, query: SELECT * FROM sbtest1}
  - {name: writer, kind: heartbeat, write: primary, interval: 10ms}
  - {name: lag, kind: heartbeat, write: primary, read: [primary], interval: 10ms}
phases:
  - {name: fetch, in_order: [everything]}
  - {name: write, together: [writer], duration: 10s}
  - {name: both, together: [lag], duration: 10s}
