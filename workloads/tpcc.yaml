name: tpcc
description: Order entry, derived from TPC-C, on HammerDB's TPROC-C schema.

include: [schemas/tpcc]

vars:
  warehouses: 1
  clients: 8
  pipeline: false
  waits: false        # the standard's keying and think times; give it 10 clients a warehouse
  order_period: 30d   # the loaded orders are spread over this much of the past
  period_end: null    # a time; by default, that of the load
  syllables: [BAR, OUGHT, ABLE, PRI, PRES, ESE, ANTI, CALLY, ATION, EING]

functions:
  last_name: {args: [n], value: "syllables[div(n, 100)] + syllables[div(n, 10) % 10] + syllables[n % 10]"}
  zip: digits(4) + "11111"
  # One in ten carries the brand marker somewhere in its 26 to 50 characters.
  product_data: "chance(0.1) ? branded(uniform(18, 42)) : alnum(26, 50)"
  branded: {args: [n], value: 'let before = uniform(0, n); alnum(before) + "ORIGINAL" + alnum(n - before)'}
  seconds_ago: {args: [n], value: 'time(period_end ?? now()) - duration("1s") * n'}
  period_seconds: round(duration(order_period) / duration("1s"))
  # With fewer workers than warehouses, each takes several, so that none lies idle.
  home: "workers >= warehouses ? worker % warehouses + 1 : worker + 1 + workers * uniform(0, div(warehouses - 1 - worker, workers))"
  other_warehouse: {args: [w], value: "warehouses == 1 ? w : (w + uniform(0, warehouses - 2)) % warehouses + 1"}
  customer_id: nurand(1023, 1, 3000, 259)
  customer_name: last_name(nurand(255, 0, 999, 223))
  wait: {args: [seconds], value: 'duration("1s") * (waits ? seconds : 0)'}

workloads:
  - name: items
    kind: populate
    table: item
    rows: 100000
    columns:
      i_id: index + 1
      i_im_id: uniform(1, 10000)
      i_name: alnum(14, 24)
      i_price: uniform(1.00, 100.00)
      i_data: product_data()

  - name: warehouse_rows
    kind: populate
    table: warehouse
    rows: warehouses
    columns:
      w_id: index + 1
      w_name: alnum(6, 10)
      w_street_1: alnum(10, 20)
      w_street_2: alnum(10, 20)
      w_city: alnum(10, 20)
      w_state: alnum(2)
      w_zip: zip()
      w_tax: uniform(0.0000, 0.2000)
      w_ytd: 300000

  - name: stock
    kind: populate
    table: stock
    parent: warehouse_rows
    rows: 100000
    columns:
      s_w_id: parent.w_id
      s_i_id: child + 1
      s_quantity: uniform(10, 100)
      s_dist_01: alnum(24)
      s_dist_02: alnum(24)
      s_dist_03: alnum(24)
      s_dist_04: alnum(24)
      s_dist_05: alnum(24)
      s_dist_06: alnum(24)
      s_dist_07: alnum(24)
      s_dist_08: alnum(24)
      s_dist_09: alnum(24)
      s_dist_10: alnum(24)
      s_ytd: 0
      s_order_cnt: 0
      s_remote_cnt: 0
      s_data: product_data()

  - name: districts
    kind: populate
    table: district
    parent: warehouse_rows
    rows: 10
    columns:
      d_w_id: parent.w_id
      d_id: child + 1
      d_name: alnum(6, 10)
      d_street_1: alnum(10, 20)
      d_street_2: alnum(10, 20)
      d_city: alnum(10, 20)
      d_state: alnum(2)
      d_zip: zip()
      d_tax: uniform(0.0000, 0.2000)
      d_ytd: 30000
      d_next_o_id: 3001

  - name: customers
    kind: populate
    table: customer
    parent: districts
    rows: 3000
    columns:
      c_w_id: parent.d_w_id
      c_d_id: parent.d_id
      c_id: child + 1
      c_first: alnum(8, 16)
      c_middle: {const: OE}
      c_last: "last_name(child < 1000 ? child : nurand(255, 0, 999, 157))"
      c_street_1: alnum(10, 20)
      c_street_2: alnum(10, 20)
      c_city: alnum(10, 20)
      c_state: alnum(2)
      c_zip: zip()
      c_phone: digits(16)
      c_since: seconds_ago(period_seconds())
      c_credit: {type: choice, values: [GC, BC], weights: [9, 1]}
      c_credit_lim: 50000
      c_discount: uniform(0.0000, 0.5000)
      c_balance: -10
      c_ytd_payment: 10
      c_payment_cnt: 1
      c_delivery_cnt: 0
      c_data: alnum(300, 500)

  - name: payments
    kind: populate
    table: history
    parent: customers
    rows: 1
    columns:
      h_w_id: parent.c_w_id
      h_d_id: parent.c_d_id
      h_c_w_id: h_w_id
      h_c_d_id: h_d_id
      h_c_id: parent.c_id
      h_date: seconds_ago(uniform(0, period_seconds()))
      h_amount: 10
      h_data: alnum(12, 24)

  - name: orders
    kind: populate
    table: orders
    parent: districts
    rows: 3000
    columns:
      o_w_id: parent.d_w_id
      o_d_id: parent.d_id
      o_id: child + 1
      o_c_id: permute(child, 3000, parent.index) + 1
      # Each order has its own 3,000th of the period, so times rise with ids.
      o_entry_d: seconds_ago(div(period_seconds() * (3000 - o_id) + uniform(0, period_seconds()), 3000))
      o_carrier_id: "o_id <= 2100 ? uniform(1, 10) : nil"
      o_ol_cnt: uniform(5, 15)
      o_all_local: 1

  - name: order_lines
    kind: populate
    table: order_line
    parent: orders
    rows: parent.o_ol_cnt
    columns:
      ol_w_id: parent.o_w_id
      ol_d_id: parent.o_d_id
      ol_o_id: parent.o_id
      ol_number: child + 1
      ol_i_id: uniform(1, 100000)
      ol_supply_w_id: ol_w_id
      ol_delivery_d: "ol_o_id <= 2100 ? parent.o_entry_d : nil"
      ol_quantity: 5
      ol_amount: "ol_o_id <= 2100 ? 0 : uniform(0.01, 9999.99)"
      ol_dist_info: alnum(24)

  - name: undelivered
    kind: populate
    table: new_order
    parent: districts
    rows: 900
    columns: {no_w_id: parent.d_w_id, no_d_id: parent.d_id, no_o_id: child + 2101}

  - name: new_order
    description: Enter an order of 5 to 15 lines. One in a hundred names an unknown item and is rolled back.
    pipeline: pipeline
    params:
      w: home()
      d: uniform(1, 10)
      c: customer_id()
      entered: now()
      # Taking stock in item order keeps two orders from deadlocking.
      lines:
        type: list
        len: [5, 15]
        distinct: item
        sort: item
        of:
          item: nurand(8191, 1, 100000, 7911)
          supplier: "chance(0.01) ? other_warehouse(w) : w"
          quantity: uniform(1, 10)
      line_count: len(lines)
      all_local: "all(lines, .supplier == w) ? 1 : 0"
      mistyped: chance(0.01)
    transaction:
      - query: SELECT c_discount, c_last, c_credit, w_tax FROM customer JOIN warehouse ON w_id = c_w_id
          WHERE c_w_id = $w AND c_d_id = $d AND c_id = $c
        num_rows: 1
      - UPDATE district SET d_next_o_id = d_next_o_id + 1 WHERE d_w_id = $w AND d_id = $d
      - query: SELECT d_next_o_id - 1 AS o_id, d_tax FROM district WHERE d_w_id = $w AND d_id = $d
        result_name: district
      - let: {o: district.o_id}
      - INSERT INTO orders (o_w_id, o_d_id, o_id, o_c_id, o_entry_d, o_ol_cnt, o_all_local)
          VALUES ($w, $d, $o, $c, $entered, $line_count, $all_local)
      - INSERT INTO new_order (no_w_id, no_d_id, no_o_id) VALUES ($w, $d, $o)
      - for_each: 1..line_count
        as: number
        do:
          - let:
              line: lines[number - 1]
              item: "mistyped && number == line_count ? 100001 : line.item"
              remote: "line.supplier == w ? 0 : 1"
          # The counters wrap, since HammerDB's columns have 16 bits.
          - UPDATE stock
              SET s_quantity = s_quantity - $line.quantity + CASE WHEN s_quantity - $line.quantity < 10 THEN 91 ELSE 0 END,
                s_ytd = s_ytd + $line.quantity, s_order_cnt = (s_order_cnt + 1) % 32768,
                s_remote_cnt = (s_remote_cnt + 0 + $remote) % 32768
              WHERE s_w_id = $line.supplier AND s_i_id = $item
          - query: INSERT INTO order_line
                (ol_w_id, ol_d_id, ol_o_id, ol_number, ol_i_id, ol_supply_w_id, ol_quantity, ol_amount, ol_dist_info)
              SELECT $w, $d, $o, $number, i_id, s_w_id, $line.quantity, i_price * $line.quantity,
                CASE $d + 0 WHEN 1 THEN s_dist_01 WHEN 2 THEN s_dist_02 WHEN 3 THEN s_dist_03 WHEN 4 THEN s_dist_04
                  WHEN 5 THEN s_dist_05 WHEN 6 THEN s_dist_06 WHEN 7 THEN s_dist_07 WHEN 8 THEN s_dist_08
                  WHEN 9 THEN s_dist_09 ELSE s_dist_10 END
              FROM item JOIN stock ON s_i_id = i_id WHERE i_id = $item AND s_w_id = $line.supplier
      - when: mistyped
        rollback: true
      - query: SELECT ol_i_id, i_name, i_price, i_data, s_quantity, s_data, ol_amount
          FROM order_line JOIN item ON i_id = ol_i_id JOIN stock ON s_w_id = ol_supply_w_id AND s_i_id = ol_i_id
          WHERE ol_w_id = $w AND ol_d_id = $d AND ol_o_id = $o
        num_rows: line_count

  - name: payment
    description: Take a payment from a customer, found by name or number.
    pipeline: pipeline
    params:
      w: home()
      d: uniform(1, 10)
      remote: warehouses > 1 && chance(0.15)
      c_w: "remote ? other_warehouse(w) : w"
      c_d: "remote ? uniform(1, 10) : d"
      c: customer_id()
      amount: uniform(1.00, 5000.00)
      paid: now()
    transaction:
      - query: SELECT w_name, w_street_1, w_street_2, w_city, w_state, w_zip, d_name, d_street_1, d_street_2, d_city, d_state, d_zip
          FROM warehouse JOIN district ON d_w_id = w_id WHERE w_id = $w AND d_id = $d
        result_name: place
      - &by_name
        when: chance(0.6)
        do:
          - let: {name: customer_name()}
          - query: SELECT c_id FROM customer WHERE c_w_id = $c_w AND c_d_id = $c_d AND c_last = $name ORDER BY c_first
            result_name: namesakes
            pick: middle
          - let: {c: namesakes.c_id}
      - let:
          note: 'string(c) + " " + string(c_d) + " " + string(c_w) + " " + string(d) + " " + string(w) + " " + string(amount) + " "'
          names: 'place.w_name + "    " + place.d_name'
      - query:
          default: UPDATE customer
            SET c_balance = c_balance - $amount, c_ytd_payment = c_ytd_payment + $amount, c_payment_cnt = (c_payment_cnt + 1) % 32768,
              c_data = CASE c_credit WHEN 'BC' THEN substr($note || c_data, 1, 500) ELSE c_data END
            WHERE c_w_id = $c_w AND c_d_id = $c_d AND c_id = $c
          mysql: UPDATE customer
            SET c_balance = c_balance - $amount, c_ytd_payment = c_ytd_payment + $amount, c_payment_cnt = (c_payment_cnt + 1) % 32768,
              c_data = CASE c_credit WHEN 'BC' THEN substr(concat($note, c_data), 1, 500) ELSE c_data END
            WHERE c_w_id = $c_w AND c_d_id = $c_d AND c_id = $c
        num_rows: 1
      - SELECT c_first, c_middle, c_last, c_street_1, c_street_2, c_city, c_state, c_zip, c_phone, c_since, c_credit,
          c_credit_lim, c_discount, c_balance, CASE c_credit WHEN 'BC' THEN substr(c_data, 1, 200) END
          FROM customer WHERE c_w_id = $c_w AND c_d_id = $c_d AND c_id = $c
      - INSERT INTO history (h_c_w_id, h_c_d_id, h_c_id, h_w_id, h_d_id, h_date, h_amount, h_data)
          VALUES ($c_w, $c_d, $c, $w, $d, $paid, $amount, $names)
      # The rows that everyone wants are locked last, and so for the shortest time.
      - UPDATE district SET d_ytd = d_ytd + $amount WHERE d_w_id = $w AND d_id = $d
      - UPDATE warehouse SET w_ytd = w_ytd + $amount WHERE w_id = $w

  - name: order_status
    description: Read a customer's latest order.
    pipeline: pipeline
    read_only: true
    params: {c_w: home(), c_d: "uniform(1, 10)", c: customer_id()}
    transaction:
      - *by_name
      - SELECT c_balance, c_first, c_middle, c_last FROM customer WHERE c_w_id = $c_w AND c_d_id = $c_d AND c_id = $c
      - query: SELECT o_id, o_entry_d, o_carrier_id FROM orders
          WHERE o_w_id = $c_w AND o_d_id = $c_d AND o_c_id = $c ORDER BY o_id DESC LIMIT 1
        result_name: latest
      # In a database that HammerDB built, some customers have no order.
      - when: latest.row_count == 1
        query: SELECT ol_i_id, ol_supply_w_id, ol_quantity, ol_amount, ol_delivery_d FROM order_line
          WHERE ol_w_id = $c_w AND ol_d_id = $c_d AND ol_o_id = $latest:o_id:int

  - name: delivery
    description: Deliver the oldest waiting order of each district.
    pipeline: pipeline
    retries: 100
    params: {w: home(), carrier: "uniform(1, 10)", delivered: now()}
    transaction:
      - query: SELECT d_id, (SELECT no_o_id FROM new_order WHERE no_w_id = $w AND no_d_id = d_id ORDER BY no_o_id LIMIT 1) AS o_id
          FROM district WHERE d_w_id = $w ORDER BY d_id
        result_name: oldest
      - for_each: filter(oldest.rows, .o_id != nil)
        as: order
        do:
          - query: DELETE FROM new_order WHERE no_w_id = $w AND no_d_id = $order.d_id AND no_o_id = $order.o_id
            result_name: taken
          # Another delivery got there first.
          - check: taken.row_count == 1
            else: retry
          - UPDATE orders SET o_carrier_id = $carrier WHERE o_w_id = $w AND o_d_id = $order.d_id AND o_id = $order.o_id
          - UPDATE order_line SET ol_delivery_d = $delivered WHERE ol_w_id = $w AND ol_d_id = $order.d_id AND ol_o_id = $order.o_id
          - UPDATE customer
              SET c_delivery_cnt = (c_delivery_cnt + 1) % 32768, c_balance = c_balance +
                (SELECT coalesce(sum(ol_amount), 0) FROM order_line WHERE ol_w_id = $w AND ol_d_id = $order.d_id AND ol_o_id = $order.o_id)
              WHERE c_w_id = $w AND c_d_id = $order.d_id
                AND c_id = (SELECT o_c_id FROM orders WHERE o_w_id = $w AND o_d_id = $order.d_id AND o_id = $order.o_id)

  - name: stock_level
    description: Count the recently sold items that are running low.
    pipeline: pipeline
    read_only: true
    worker_params: {d: "div(worker, warehouses) % 10 + 1"}
    params: {w: home(), threshold: "uniform(10, 20)"}
    transaction:
      - query: SELECT d_next_o_id - 20 AS lo, d_next_o_id - 1 AS hi FROM district WHERE d_w_id = $w AND d_id = $d
        result_name: recent
      - SELECT count(*) FROM (SELECT DISTINCT ol_i_id FROM order_line
          WHERE ol_w_id = $w AND ol_d_id = $d AND ol_o_id BETWEEN $recent:lo:int AND $recent:hi:int) sold
          WHERE (SELECT s_quantity FROM stock WHERE s_w_id = $w AND s_i_id = ol_i_id) < $threshold

  - name: tpcc
    kind: mix
    concurrency: clients
    think_jitter: exponential
    weights:
      new_order: {weight: 45, keying: wait(18), think: wait(12)}
      payment: {weight: 43, keying: wait(3), think: wait(12)}
      order_status: {weight: 4, keying: wait(2), think: wait(10)}
      delivery: {weight: 4, keying: wait(2), think: wait(5)}
      stock_level: {weight: 4, keying: wait(2), think: wait(5)}

  - name: condition_1
    description: A warehouse's takings are the sum of its districts'.
    read_only: true
    transaction:
      # The margin is for SQLite, which adds floats.
      - query: SELECT w_id FROM warehouse WHERE abs(w_ytd - (SELECT sum(d_ytd) FROM district WHERE d_w_id = w_id)) >= 0.005
        result_name: wrong
        num_rows: 0
      - check: wrong.row_count == 0

  - name: condition_2
    description: A district's last order number is its highest in orders, and in new_order.
    read_only: true
    transaction:
      - query: SELECT d_w_id, d_id FROM district
          WHERE d_next_o_id - 1 <> (SELECT coalesce(max(o_id), 0) FROM orders WHERE o_w_id = d_w_id AND o_d_id = d_id)
             OR d_next_o_id - 1 <> (SELECT max(no_o_id) FROM new_order WHERE no_w_id = d_w_id AND no_d_id = d_id)
        result_name: wrong
        num_rows: 0
      - check: wrong.row_count == 0

  - name: condition_3
    description: A district's waiting orders have no gap.
    read_only: true
    transaction:
      - query: SELECT no_w_id, no_d_id FROM new_order GROUP BY no_w_id, no_d_id HAVING count(*) <> max(no_o_id) - min(no_o_id) + 1
        result_name: wrong
        num_rows: 0
      - check: wrong.row_count == 0

  - name: condition_4
    description: A district has as many order lines as its orders say.
    read_only: true
    timeout: 1h
    transaction:
      - query: SELECT d_w_id, d_id FROM district
          WHERE (SELECT coalesce(sum(o_ol_cnt), 0) FROM orders WHERE o_w_id = d_w_id AND o_d_id = d_id)
             <> (SELECT count(*) FROM order_line WHERE ol_w_id = d_w_id AND ol_d_id = d_id)
        result_name: wrong
        num_rows: 0
      - check: wrong.row_count == 0

phases:
  - name: populate
    in_order: [create_tables, items, warehouse_rows, stock, districts, customers, payments, orders, order_lines, undelivered, create_indexes]
  - {name: measure, together: [tpcc], warmup: 2s, duration: 10s}
  - {name: check, in_order: [condition_1, condition_2, condition_3, condition_4]}
  - {name: cleanup, in_order: [drop_tables]}

metrics:
  # The standard counts the New-Orders that roll back. HammerDB's NOPM counts only committed orders.
  tpmc: round(new_order.per_second * 60)
  nopm: round(new_order.per_second * 60 * (1 - new_order.rolled_back / max(new_order.ok, 1)))

thresholds:
  - tpcc.row_mismatches == 0
