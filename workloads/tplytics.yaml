name: tplytics
description: Fourteen analytical queries on a TPROC-C database, with parameters that adapt to its size and age.

# Ratios start from 1.000000000, since MySQL rounds a quotient to four more places than its dividend has.
# Every query has a total order, so that engines can be compared.

include: [hammerdb]

vars:
  iterations: 10    # in serial, a query runs this many times its weight
  threads: 4
  think: 0s         # in concurrent, the pause after a query of weight 1
  query_timeout: 300s
  weights:
    Q01: {serial: 3, concurrent: 10}
    Q02: {serial: 3, concurrent: 10}
    Q03: {serial: 2, concurrent: 4}
    Q04: {serial: 2, concurrent: 5}
    Q05: {serial: 2, concurrent: 5}
    Q06: {serial: 1, concurrent: 2}
    Q07: {serial: 1, concurrent: 2}
    Q08: {serial: 1, concurrent: 2}
    Q09: {serial: 1, concurrent: 2}
    Q10: {serial: 1, concurrent: 2}
    Q11: {serial: 1, concurrent: 1}
    Q12: {serial: 0.5, concurrent: 0.5}
    Q13: {serial: 0.5, concurrent: 0.5}
    Q14: {serial: 0.5, concurrent: 0.5}

workloads:
  - name: Q01
    description: "Warehouse leaderboard: which warehouses are busiest?"
    kind: query
    complexity: 1
    tables: [district]
    params:
      wh: {type: warehouse_range, fraction: [0.2, 1]}
      order_by: {type: choice, values: [orders_taken, ytd_payments, district_spread]}
      top: {type: choice, values: [5, 10, 20]}
    query: |
      SELECT d_w_id AS w_id, sum(d_next_o_id - 1) AS orders_taken, sum(d_ytd) AS ytd_payments,
        round(1.000000000 * sum(d_ytd) / nullif(sum(d_next_o_id - 1), 0), 2) AS payment_per_order,
        max(d_next_o_id) - min(d_next_o_id) AS district_spread, round(100.000000000 * sum(d_tax) / nullif(count(*), 0), 2) AS avg_tax_pct
      FROM district WHERE d_w_id BETWEEN ${wh.lo} AND ${wh.hi}
      GROUP BY d_w_id ORDER BY ${ident(order_by)} DESC, w_id LIMIT ${top}

  - name: Q02
    description: "Catalog price bands: how are prices distributed?"
    kind: query
    complexity: 1
    tables: [item]
    params:
      items: {type: item_range, fraction: [0.25, 1]}
      band: {type: choice, values: [5, 10, 20, 25]}
    query: |
      SELECT price_from, price_from + ${band} AS price_to, count(*) AS items, round(1.000000000 * sum(i_price) / nullif(count(*), 0), 2) AS avg_price,
        sum(branded) AS original_items, round(100.000000000 * sum(branded) / nullif(count(*), 0), 2) AS pct_original
      FROM (SELECT floor(i_price / ${band}) * ${band} AS price_from, i_price, CASE WHEN lower(i_data) LIKE '%original%' THEN 1 ELSE 0 END AS branded
        FROM item WHERE i_id BETWEEN ${items.lo} AND ${items.hi}) banded
      GROUP BY price_from ORDER BY price_from

  - name: Q03
    description: "Order line fulfilment status: how much still awaits delivery?"
    kind: query
    complexity: 1
    tables: [order_line]
    params:
      wh: {type: warehouse_range, fraction: [0.05, 0.25]}
    query: |
      SELECT ol_w_id AS w_id, count(*) AS order_lines, sum(CASE WHEN ol_delivery_d IS NULL THEN 1 ELSE 0 END) AS pending_lines,
        coalesce(sum(CASE WHEN ol_delivery_d IS NULL THEN ol_amount ELSE 0 END), 0) AS pending_value,
        coalesce(sum(CASE WHEN ol_delivery_d IS NOT NULL THEN ol_amount ELSE 0 END), 0) AS delivered_value,
        round(1.000000000 * sum(ol_quantity) / nullif(count(*), 0), 2) AS avg_quantity,
        round(100.000000000 * sum(CASE WHEN ol_supply_w_id <> ol_w_id THEN 1 ELSE 0 END) / nullif(count(*), 0), 3) AS pct_remote_supply
      FROM order_line WHERE ol_w_id BETWEEN ${wh.lo} AND ${wh.hi} GROUP BY ol_w_id ORDER BY w_id

  - name: Q04
    description: "Sales trend: how do sales move over time?"
    kind: query
    complexity: 2
    tables: [orders, order_line]
    params:
      wh: {type: warehouse_range, fraction: [0.25, 0.75]}
      win: {type: orders_window, fraction: [0.1, 0.6]}
    query:
      mysql: |
        WITH periods AS (
          SELECT from_unixtime(floor(unix_timestamp(o_entry_d) / ${win.bucket}) * ${win.bucket}) AS period_start,
            sum(CASE WHEN ol_number = 1 THEN 1 ELSE 0 END) AS orders, count(*) AS order_lines, sum(ol_amount) AS revenue,
            sum(CASE WHEN ol_supply_w_id <> ol_w_id THEN 1 ELSE 0 END) AS remote
          FROM orders JOIN order_line ON ol_w_id = o_w_id AND ol_d_id = o_d_id AND ol_o_id = o_id
          WHERE o_w_id BETWEEN ${wh.lo} AND ${wh.hi} AND o_entry_d >= ${win.start} AND o_entry_d < ${win.end} GROUP BY 1)
        SELECT period_start, orders, order_lines, revenue, round(1.000000000 * order_lines / nullif(orders, 0), 2) AS lines_per_order,
          round(1.000000000 * revenue / nullif(orders, 0), 2) AS avg_order_value, round(100.000000000 * remote / nullif(order_lines, 0), 3) AS pct_remote_lines
        FROM periods ORDER BY period_start
      postgres: |
        WITH periods AS (
          SELECT to_timestamp(floor(extract(epoch FROM o_entry_d) / ${win.bucket}) * ${win.bucket}) AS period_start,
            sum(CASE WHEN ol_number = 1 THEN 1 ELSE 0 END) AS orders, count(*) AS order_lines, sum(ol_amount) AS revenue,
            sum(CASE WHEN ol_supply_w_id <> ol_w_id THEN 1 ELSE 0 END) AS remote
          FROM orders JOIN order_line ON ol_w_id = o_w_id AND ol_d_id = o_d_id AND ol_o_id = o_id
          WHERE o_w_id BETWEEN ${wh.lo} AND ${wh.hi} AND o_entry_d >= ${win.start} AND o_entry_d < ${win.end} GROUP BY 1)
        SELECT period_start, orders, order_lines, revenue, round(1.000000000 * order_lines / nullif(orders, 0), 2) AS lines_per_order,
          round(1.000000000 * revenue / nullif(orders, 0), 2) AS avg_order_value, round(100.000000000 * remote / nullif(order_lines, 0), 3) AS pct_remote_lines
        FROM periods ORDER BY period_start
      duckdb: |
        WITH periods AS (
          SELECT make_timestamp(CAST(floor(epoch(o_entry_d) / ${win.bucket}) AS BIGINT) * ${win.bucket} * 1000000) AS period_start,
            sum(CASE WHEN ol_number = 1 THEN 1 ELSE 0 END) AS orders, count(*) AS order_lines, sum(ol_amount) AS revenue,
            sum(CASE WHEN ol_supply_w_id <> ol_w_id THEN 1 ELSE 0 END) AS remote
          FROM orders JOIN order_line ON ol_w_id = o_w_id AND ol_d_id = o_d_id AND ol_o_id = o_id
          WHERE o_w_id BETWEEN ${wh.lo} AND ${wh.hi} AND o_entry_d >= ${win.start} AND o_entry_d < ${win.end} GROUP BY 1)
        SELECT period_start, orders, order_lines, revenue, round(1.000000000 * order_lines / nullif(orders, 0), 2) AS lines_per_order,
          round(1.000000000 * revenue / nullif(orders, 0), 2) AS avg_order_value, round(100.000000000 * remote / nullif(order_lines, 0), 3) AS pct_remote_lines
        FROM periods ORDER BY period_start
      sqlite: |
        WITH periods AS (
          SELECT datetime(unixepoch(o_entry_d) / ${win.bucket} * ${win.bucket}, 'unixepoch') AS period_start,
            sum(CASE WHEN ol_number = 1 THEN 1 ELSE 0 END) AS orders, count(*) AS order_lines, sum(ol_amount) AS revenue,
            sum(CASE WHEN ol_supply_w_id <> ol_w_id THEN 1 ELSE 0 END) AS remote
          FROM orders JOIN order_line ON ol_w_id = o_w_id AND ol_d_id = o_d_id AND ol_o_id = o_id
          WHERE o_w_id BETWEEN ${wh.lo} AND ${wh.hi} AND o_entry_d >= ${win.start} AND o_entry_d < ${win.end} GROUP BY 1)
        SELECT period_start, orders, order_lines, revenue, round(1.000000000 * order_lines / nullif(orders, 0), 2) AS lines_per_order,
          round(1.000000000 * revenue / nullif(orders, 0), 2) AS avg_order_value, round(100.000000000 * remote / nullif(order_lines, 0), 3) AS pct_remote_lines
        FROM periods ORDER BY period_start

  - name: Q05
    description: "Best sellers: what is selling now?"
    kind: query
    complexity: 2
    tables: [district, order_line, item]
    params:
      wh: {type: warehouse_range, fraction: [0.1, 0.4]}
      last: {type: choice, values: [500, 1000, 2000]}
      metric: {type: choice, values: [units, revenue, order_lines]}
      top: {type: choice, values: [10, 20, 50]}
    query: |
      SELECT i_id, i_name, i_price, units, revenue, order_lines, warehouses
      FROM (SELECT ol_i_id, sum(ol_quantity) AS units, sum(ol_amount) AS revenue, count(*) AS order_lines, count(DISTINCT ol_w_id) AS warehouses
        FROM district JOIN order_line ON ol_w_id = d_w_id AND ol_d_id = d_id AND ol_o_id >= d_next_o_id - ${last}
        WHERE d_w_id BETWEEN ${wh.lo} AND ${wh.hi} GROUP BY ol_i_id) sold
      JOIN item ON i_id = ol_i_id ORDER BY ${ident(metric)} DESC, i_id LIMIT ${top}

  - name: Q06
    description: "Customer value segments: how is spending spread over customers?"
    kind: query
    complexity: 3
    tables: [orders, order_line, customer]
    params:
      wh: {type: warehouse_range, fraction: [0.1, 0.3]}
      win: {type: orders_window, fraction: [0.2, 0.8]}
      low: {type: choice, values: [1000, 2000, 3000]}
      high: {type: choice, values: [6000, 8000, 10000]}
    query: |
      WITH spending AS (
        SELECT o_w_id, o_d_id, o_c_id, sum(CASE WHEN ol_number = 1 THEN 1 ELSE 0 END) AS placed, sum(ol_amount) AS spent
        FROM orders JOIN order_line ON ol_w_id = o_w_id AND ol_d_id = o_d_id AND ol_o_id = o_id
        WHERE o_w_id BETWEEN ${wh.lo} AND ${wh.hi} AND o_entry_d >= ${win.start} AND o_entry_d < ${win.end}
        GROUP BY o_w_id, o_d_id, o_c_id)
      SELECT credit, segment, count(*) AS customers, coalesce(sum(placed), 0) AS orders, coalesce(sum(spent), 0) AS revenue,
        round(1.000000000 * sum(spent) / nullif(count(spent), 0), 2) AS avg_spend, round(100.000000000 * sum(c_discount) / nullif(count(*), 0), 2) AS avg_discount_pct
      FROM (SELECT c_credit AS credit, c_discount, placed, spent,
          CASE WHEN spent IS NULL THEN '0: inactive' WHEN spent < ${low} THEN '1: low'
            WHEN spent < ${high} THEN '2: medium' ELSE '3: high' END AS segment
        FROM customer LEFT JOIN spending ON c_w_id = o_w_id AND c_d_id = o_d_id AND c_id = o_c_id
        WHERE c_w_id BETWEEN ${wh.lo} AND ${wh.hi}) segmented
      GROUP BY credit, segment ORDER BY credit, segment

  - name: Q07
    description: "Top customers per district: who spends most in each district?"
    kind: query
    complexity: 3
    tables: [orders, order_line, customer]
    params:
      wh: {type: warehouse_range, fraction: [0.1, 0.3]}
      win: {type: orders_window, fraction: [0.2, 0.8]}
      top: {type: choice, values: [1, 3, 5]}
    query: |
      WITH spending AS (
        SELECT o_w_id, o_d_id, o_c_id, sum(CASE WHEN ol_number = 1 THEN 1 ELSE 0 END) AS placed, sum(ol_amount) AS spent
        FROM orders JOIN order_line ON ol_w_id = o_w_id AND ol_d_id = o_d_id AND ol_o_id = o_id
        WHERE o_w_id BETWEEN ${wh.lo} AND ${wh.hi} AND o_entry_d >= ${win.start} AND o_entry_d < ${win.end}
        GROUP BY o_w_id, o_d_id, o_c_id)
      SELECT o_w_id AS w_id, o_d_id AS d_id, rnk, c_id, c_first, c_last, c_credit, placed AS orders, spent AS amount,
        round(100.000000000 * spent / nullif(district_spent, 0), 2) AS pct_of_district
      FROM (SELECT spending.*, row_number() OVER (PARTITION BY o_w_id, o_d_id ORDER BY spent DESC, o_c_id) AS rnk,
        sum(spent) OVER (PARTITION BY o_w_id, o_d_id) AS district_spent FROM spending) ranked
      JOIN customer ON c_w_id = o_w_id AND c_d_id = o_d_id AND c_id = o_c_id
      WHERE rnk <= ${top} ORDER BY w_id, d_id, rnk LIMIT 500

  - name: Q08
    description: "Customer churn: who stopped ordering?"
    kind: query
    complexity: 3
    tables: [orders, customer]
    params:
      wh: {type: warehouse_range, fraction: [0.1, 0.3]}
      win: {type: orders_window, fraction: [0.3, 0.9], anchor: recent}
      top: {type: choice, values: [10, 20]}
    query: |
      WITH early AS (
        SELECT o_w_id, o_d_id, o_c_id, count(*) AS placed FROM orders
        WHERE o_w_id BETWEEN ${wh.lo} AND ${wh.hi} AND o_entry_d >= ${win.start} AND o_entry_d < ${win.mid}
        GROUP BY o_w_id, o_d_id, o_c_id),
      judged AS (
        SELECT c_w_id, placed, c_balance, CASE WHEN EXISTS (SELECT 1 FROM orders later
          WHERE later.o_w_id = c_w_id AND later.o_d_id = c_d_id AND later.o_c_id = c_id
            AND later.o_entry_d >= ${win.mid} AND later.o_entry_d < ${win.end}) THEN 0 ELSE 1 END AS gone
        FROM early JOIN customer ON c_w_id = o_w_id AND c_d_id = o_d_id AND c_id = o_c_id)
      SELECT c_w_id AS w_id, count(*) AS early_customers, sum(gone) AS churned, round(100.000000000 * sum(gone) / nullif(count(*), 0), 2) AS churn_pct,
        round(1.000000000 * sum(gone * placed) / nullif(sum(gone), 0), 2) AS early_orders_churned,
        round(1.000000000 * sum((1 - gone) * placed) / nullif(sum(1 - gone), 0), 2) AS early_orders_retained,
        round(1.000000000 * sum(gone * c_balance) / nullif(sum(gone), 0), 2) AS avg_balance_churned,
        round(1.000000000 * sum((1 - gone) * c_balance) / nullif(sum(1 - gone), 0), 2) AS avg_balance_retained
      FROM judged GROUP BY c_w_id ORDER BY churn_pct DESC, w_id LIMIT ${top}

  - name: Q09
    description: "Order value deciles: how are order values distributed?"
    kind: query
    complexity: 3
    tables: [orders, order_line]
    params:
      wh: {type: warehouse_range, fraction: [0.2, 0.6]}
      win: {type: orders_window, fraction: [0.1, 0.6]}
    query: |
      WITH totals AS (
        SELECT o_w_id, o_d_id, o_id, max(o_ol_cnt) AS line_count, 1 - max(o_all_local) AS remote, sum(ol_amount) AS total
        FROM orders JOIN order_line ON ol_w_id = o_w_id AND ol_d_id = o_d_id AND ol_o_id = o_id
        WHERE o_w_id BETWEEN ${wh.lo} AND ${wh.hi} AND o_entry_d >= ${win.start} AND o_entry_d < ${win.end} GROUP BY o_w_id, o_d_id, o_id)
      SELECT decile, count(*) AS orders, min(total) AS min_value, max(total) AS max_value,
        round(1.000000000 * sum(total) / nullif(count(*), 0), 2) AS avg_value, round(1.000000000 * sum(line_count) / nullif(count(*), 0), 2) AS avg_lines,
        round(100.000000000 * sum(total) / nullif(max(grand_total), 0), 2) AS pct_of_revenue,
        round(100.000000000 * sum(remote) / nullif(count(*), 0), 2) AS pct_with_remote
      FROM (SELECT totals.*, ntile(10) OVER (ORDER BY total, o_w_id, o_d_id, o_id) AS decile, sum(total) OVER () AS grand_total FROM totals) tiled
      GROUP BY decile ORDER BY decile

  - name: Q10
    description: "Stock-out risk: what runs out first?"
    kind: query
    complexity: 3
    tables: [district, order_line, stock, item]
    params:
      wh: {type: warehouse_range, fraction: [0.1, 0.4]}
      last: {type: choice, values: [500, 1000, 2000]}
      cover: {type: choice, values: [1, 2, 3]}
      top: {type: choice, values: [20, 50]}
    query: |
      SELECT s_w_id AS w_id, i_id, i_name, i_price, s_quantity AS on_hand, recent_demand, order_lines,
        round(1.000000000 * s_quantity / nullif(recent_demand, 0), 2) AS cover_ratio, recent_demand * i_price AS demand_value
      FROM (SELECT ol_supply_w_id, ol_i_id, sum(ol_quantity) AS recent_demand, count(*) AS order_lines
        FROM district JOIN order_line ON ol_w_id = d_w_id AND ol_d_id = d_id AND ol_o_id >= d_next_o_id - ${last}
        WHERE d_w_id BETWEEN ${wh.lo} AND ${wh.hi} GROUP BY ol_supply_w_id, ol_i_id) wanted
      JOIN stock ON s_w_id = ol_supply_w_id AND s_i_id = ol_i_id JOIN item ON i_id = ol_i_id
      WHERE s_quantity < recent_demand * ${cover} ORDER BY cover_ratio, demand_value DESC, w_id, i_id LIMIT ${top}

  - name: Q11
    description: "Market basket analysis: which items sell together?"
    kind: query
    complexity: 4
    tables: [district, order_line, item]
    params:
      wh: {type: warehouse_range, fraction: [0.05, 0.15]}
      last: {type: choice, values: [500, 1000, 2000]}
      min_support: {type: choice, values: [2, 3]}
      top: {type: choice, values: [10, 20]}
    query: |
      WITH basket AS (
        SELECT DISTINCT ol_w_id AS w, ol_d_id AS d, ol_o_id AS o, ol_i_id AS i
        FROM district JOIN order_line ON ol_w_id = d_w_id AND ol_d_id = d_id AND ol_o_id >= d_next_o_id - ${last}
        WHERE d_w_id BETWEEN ${wh.lo} AND ${wh.hi}),
      popularity AS (SELECT i, count(*) AS n FROM basket GROUP BY i),
      everything AS (SELECT count(*) AS baskets FROM (SELECT DISTINCT w, d, o FROM basket) each_once),
      pairs AS (
        SELECT a.i AS item_a, b.i AS item_b, count(*) AS together
        FROM basket a JOIN basket b ON b.w = a.w AND b.d = a.d AND b.o = a.o AND b.i > a.i
        GROUP BY a.i, b.i HAVING count(*) >= ${min_support})
      SELECT item_a, ia.i_name AS name_a, item_b, ib.i_name AS name_b, together, pa.n AS orders_with_a, pb.n AS orders_with_b,
        round(100.000000000 * together / nullif(baskets, 0), 4) AS support_pct, round(1.000000000 * together / nullif(pa.n, 0), 3) AS confidence_a_b,
        round(1.000000000 * together * baskets / nullif(pa.n * pb.n, 0), 1) AS lift
      FROM pairs JOIN popularity pa ON pa.i = item_a JOIN popularity pb ON pb.i = item_b
        JOIN item ia ON ia.i_id = item_a JOIN item ib ON ib.i_id = item_b CROSS JOIN everything
      ORDER BY together DESC, lift DESC, item_a, item_b LIMIT ${top}

  - name: Q12
    description: "Company-wide supplier scorecard: which warehouses ship most?"
    kind: query
    complexity: 4
    tables: [order_line]
    params:
      min_qty: {type: choice, values: [1, 1, 5, 8]}
      metric: {type: choice, values: [revenue, units, order_lines]}
      top: {type: choice, values: [10, 20]}
    query: |
      SELECT ol_supply_w_id AS supply_w_id, count(*) AS order_lines, sum(ol_quantity) AS units, sum(ol_amount) AS revenue,
        round(100.000000000 * sum(CASE WHEN ol_supply_w_id <> ol_w_id THEN 1 ELSE 0 END) / nullif(count(*), 0), 3) AS pct_shipped_remote,
        round(100.000000000 * sum(CASE WHEN ol_delivery_d IS NULL THEN 1 ELSE 0 END) / nullif(count(*), 0), 2) AS pct_pending,
        count(DISTINCT ol_i_id) AS distinct_items
      FROM order_line WHERE ol_quantity >= ${min_qty}
      GROUP BY ol_supply_w_id ORDER BY ${ident(metric)} DESC, supply_w_id LIMIT ${top}

  - name: Q13
    description: "Company-wide order intake trend: how is intake developing overall?"
    kind: query
    complexity: 4
    tables: [orders]
    params:
      win: {type: orders_window, fraction: [0.5, 1], anchor: recent}
    query:
      mysql: |
        WITH periods AS (
          SELECT from_unixtime(floor(unix_timestamp(o_entry_d) / ${win.bucket}) * ${win.bucket}) AS period_start,
            count(*) AS orders, sum(o_ol_cnt) AS order_lines, sum(1 - o_all_local) AS remote, count(o_carrier_id) AS delivered,
            count(DISTINCT o_w_id) AS active_warehouses
          FROM orders WHERE o_entry_d >= ${win.start} AND o_entry_d < ${win.end} GROUP BY 1)
        SELECT period_start, orders, order_lines, round(1.000000000 * order_lines / nullif(orders, 0), 2) AS lines_per_order,
          round(100.000000000 * remote / nullif(orders, 0), 2) AS pct_remote_orders, round(100.000000000 * delivered / nullif(orders, 0), 2) AS pct_delivered,
          active_warehouses, sum(orders) OVER (ORDER BY period_start) AS running_orders
        FROM periods ORDER BY period_start
      postgres: |
        WITH periods AS (
          SELECT to_timestamp(floor(extract(epoch FROM o_entry_d) / ${win.bucket}) * ${win.bucket}) AS period_start,
            count(*) AS orders, sum(o_ol_cnt) AS order_lines, sum(1 - o_all_local) AS remote, count(o_carrier_id) AS delivered,
            count(DISTINCT o_w_id) AS active_warehouses
          FROM orders WHERE o_entry_d >= ${win.start} AND o_entry_d < ${win.end} GROUP BY 1)
        SELECT period_start, orders, order_lines, round(1.000000000 * order_lines / nullif(orders, 0), 2) AS lines_per_order,
          round(100.000000000 * remote / nullif(orders, 0), 2) AS pct_remote_orders, round(100.000000000 * delivered / nullif(orders, 0), 2) AS pct_delivered,
          active_warehouses, sum(orders) OVER (ORDER BY period_start) AS running_orders
        FROM periods ORDER BY period_start
      duckdb: |
        WITH periods AS (
          SELECT make_timestamp(CAST(floor(epoch(o_entry_d) / ${win.bucket}) AS BIGINT) * ${win.bucket} * 1000000) AS period_start,
            count(*) AS orders, sum(o_ol_cnt) AS order_lines, sum(1 - o_all_local) AS remote, count(o_carrier_id) AS delivered,
            count(DISTINCT o_w_id) AS active_warehouses
          FROM orders WHERE o_entry_d >= ${win.start} AND o_entry_d < ${win.end} GROUP BY 1)
        SELECT period_start, orders, order_lines, round(1.000000000 * order_lines / nullif(orders, 0), 2) AS lines_per_order,
          round(100.000000000 * remote / nullif(orders, 0), 2) AS pct_remote_orders, round(100.000000000 * delivered / nullif(orders, 0), 2) AS pct_delivered,
          active_warehouses, sum(orders) OVER (ORDER BY period_start) AS running_orders
        FROM periods ORDER BY period_start
      sqlite: |
        WITH periods AS (
          SELECT datetime(unixepoch(o_entry_d) / ${win.bucket} * ${win.bucket}, 'unixepoch') AS period_start,
            count(*) AS orders, sum(o_ol_cnt) AS order_lines, sum(1 - o_all_local) AS remote, count(o_carrier_id) AS delivered,
            count(DISTINCT o_w_id) AS active_warehouses
          FROM orders WHERE o_entry_d >= ${win.start} AND o_entry_d < ${win.end} GROUP BY 1)
        SELECT period_start, orders, order_lines, round(1.000000000 * order_lines / nullif(orders, 0), 2) AS lines_per_order,
          round(100.000000000 * remote / nullif(orders, 0), 2) AS pct_remote_orders, round(100.000000000 * delivered / nullif(orders, 0), 2) AS pct_delivered,
          active_warehouses, sum(orders) OVER (ORDER BY period_start) AS running_orders
        FROM periods ORDER BY period_start

  - name: Q14
    description: "Company-wide item demand vs stock: which items have the least cover?"
    kind: query
    complexity: 4
    tables: [order_line, stock, item]
    params:
      min_qty: {type: choice, values: [1, 1, 5]}
      top: {type: choice, values: [20, 50]}
    query: |
      WITH wanted AS (
        SELECT ol_i_id, sum(ol_quantity) AS units, count(*) AS order_lines, sum(CASE WHEN ol_delivery_d IS NULL THEN ol_quantity ELSE 0 END) AS pending_units
        FROM order_line WHERE ol_quantity >= ${min_qty} GROUP BY ol_i_id),
      held AS (
        SELECT s_i_id, sum(s_quantity) AS on_hand, sum(s_ytd) AS shipped_ytd, sum(CASE WHEN lower(s_data) LIKE '%original%' THEN 1 ELSE 0 END) AS brand_warehouses
        FROM stock GROUP BY s_i_id)
      SELECT i_id, i_name, i_price, units, order_lines, pending_units, on_hand, shipped_ytd, brand_warehouses,
        round(1.000000000 * on_hand / nullif(units, 0), 3) AS cover_ratio
      FROM wanted JOIN held ON s_i_id = ol_i_id JOIN item ON i_id = ol_i_id
      ORDER BY cover_ratio, units DESC, i_id LIMIT ${top}

  - name: serial
    kind: mix
    order: grouped
    rounds: 1
    timeout: query_timeout
    weights:
      Q01: iterations * weights.Q01.serial
      Q02: iterations * weights.Q02.serial
      Q03: iterations * weights.Q03.serial
      Q04: iterations * weights.Q04.serial
      Q05: iterations * weights.Q05.serial
      Q06: iterations * weights.Q06.serial
      Q07: iterations * weights.Q07.serial
      Q08: iterations * weights.Q08.serial
      Q09: iterations * weights.Q09.serial
      Q10: iterations * weights.Q10.serial
      Q11: iterations * weights.Q11.serial
      Q12: iterations * weights.Q12.serial
      Q13: iterations * weights.Q13.serial
      Q14: iterations * weights.Q14.serial

  - name: concurrent
    kind: mix
    concurrency: threads
    think: think
    think_jitter: 0.5
    timeout: query_timeout
    weights:
      Q01: weights.Q01.concurrent
      Q02: weights.Q02.concurrent
      Q03: weights.Q03.concurrent
      Q04: weights.Q04.concurrent
      Q05: weights.Q05.concurrent
      Q06: weights.Q06.concurrent
      Q07: weights.Q07.concurrent
      Q08: weights.Q08.concurrent
      Q09: weights.Q09.concurrent
      Q10: weights.Q10.concurrent
      Q11: weights.Q11.concurrent
      Q12: weights.Q12.concurrent
      Q13: weights.Q13.concurrent
      Q14: weights.Q14.concurrent

phases:
  - {name: serial, in_order: [serial]}
  - {name: concurrent, together: [concurrent], duration: 5m}
