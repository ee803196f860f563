name: hammerdb
description: Finds the size and time ranges of a TPROC-C database, and draws parameters that fit them. For including.

vars:
  refresh: 60s    # or round, or 0 for never

generators:
  warehouse_range: {type: slice, within: [hammerdb.w_min, hammerdb.w_max]}
  item_range: {type: slice, within: [1, hammerdb.items]}
  warehouse: {type: int, range: [hammerdb.w_min, hammerdb.w_max]}
  district: {type: int, range: [1, hammerdb.districts]}
  orders_window: {type: time_window, within: hammerdb.orders}
  delivered_window: {type: time_window, within: "hammerdb.delivered ?? hammerdb.orders"}
  history_window: {type: time_window, within: "hammerdb_history.history ?? hammerdb.orders"}

workloads:
  - name: hammerdb
    description: Sizes, and the times of stored and delivered orders, by key look-ups in at most 34 districts.
    kind: discover
    refresh: refresh
    timeout: 1m
    transaction:
      - {query: "SELECT count(*) AS n, min(w_id) AS lo, max(w_id) AS hi FROM warehouse", result_name: found}
      - check: found.n > 0
      - let: {warehouses: found.n, w_min: found.lo, w_max: found.hi}
      - query: SELECT (SELECT max(d_id) FROM district) AS districts, (SELECT max(i_id) FROM item) AS items,
          (SELECT max(c_id) FROM customer WHERE c_w_id = $w_min AND c_d_id = 1) AS customers,
          (SELECT sum(d_next_o_id - 1) FROM district) AS created
        result_name: found
      - let:
          districts: found.districts
          items: found.items
          customers_per_district: found.customers
          orders_created: int(found.created)
          sample: "uniq(concat(map(0..min(15, w_max - w_min), min(w_min + # * max(div(warehouses, 16), 1), w_max)), [w_max]))"
          sampled_orders: 0
          first_order: null
          last_order: null
          last_delivered: null
      - for_each: sample
        as: w
        do:
          - for_each: uniq([1, districts])
            as: d
            do:
              - query: SELECT (SELECT min(o_id) FROM orders WHERE o_w_id = $w AND o_d_id = $d) AS lo,
                  (SELECT max(o_id) FROM orders WHERE o_w_id = $w AND o_d_id = $d) AS hi,
                  (SELECT min(no_o_id) FROM new_order WHERE no_w_id = $w AND no_d_id = $d) AS waiting
                result_name: ids
              - when: ids.lo != nil
                do:
                  - let: {delivered_id: "(ids.waiting ?? (ids.hi + 1)) - 1"}
                  - query: SELECT
                      (SELECT o_entry_d FROM orders WHERE o_w_id = $w AND o_d_id = $d AND o_id = $ids:lo:int) AS oldest,
                      (SELECT o_entry_d FROM orders WHERE o_w_id = $w AND o_d_id = $d AND o_id = $ids:hi:int) AS newest,
                      (SELECT o_entry_d FROM orders WHERE o_w_id = $w AND o_d_id = $d AND o_id <= $delivered_id
                        ORDER BY o_id DESC LIMIT 1) AS delivered
                    result_name: times
                  - let:
                      sampled_orders: sampled_orders + ids.hi - ids.lo + 1
                      first_order: "min(time(times.oldest), first_order) ?? first_order ?? time(times.oldest)"
                      last_order: "max(time(times.newest), last_order) ?? last_order ?? time(times.newest)"
                      last_delivered: "max(time(times.delivered), last_delivered) ?? last_delivered ?? time(times.delivered)"
      - check: first_order != nil && last_order != nil
      - let:
          orders: [first_order, last_order]
          delivered: "last_delivered == nil ? nil : [first_order, max(last_delivered, first_order)]"
          orders_stored_est: round(sampled_orders * warehouses * districts / (len(sample) * min(districts, 2)))

  - name: hammerdb_history
    description: The times of stored payments. The table has no key, so this scans it, and runs only if it is needed.
    kind: discover
    refresh: refresh
    transaction:
      - {query: "SELECT min(h_date) AS oldest, max(h_date) AS newest FROM history", result_name: found}
      - let: {history: "found.oldest == nil ? nil : [time(found.oldest), time(found.newest)]"}

phases:
  - {name: discover, in_order: [hammerdb, hammerdb_history]}
