description: HammerDB's TPROC-C tables and indexes, under its names.

functions:
  time_type: 'ident("postgres" in dialect ? "TIMESTAMPTZ" : "DATETIME")'
  # HammerDB's stock key starts with the item on PostgreSQL, and with the warehouse on MySQL.
  stock_key: 'map("postgres" in dialect ? ["s_i_id", "s_w_id"] : ["s_w_id", "s_i_id"], ident(#))'

workloads:
  - name: create_tables
    kind: script
    statements:
      - CREATE TABLE IF NOT EXISTS warehouse (
          w_id INT NOT NULL, w_name VARCHAR(10) NOT NULL,
          w_street_1 VARCHAR(20) NOT NULL, w_street_2 VARCHAR(20) NOT NULL, w_city VARCHAR(20) NOT NULL,
          w_state CHAR(2) NOT NULL, w_zip CHAR(9) NOT NULL, w_tax DECIMAL(4, 4) NOT NULL, w_ytd DECIMAL(16, 2) NOT NULL,
          CONSTRAINT warehouse_i1 PRIMARY KEY (w_id))
      - CREATE TABLE IF NOT EXISTS district (
          d_w_id INT NOT NULL, d_next_o_id INT NOT NULL, d_id SMALLINT NOT NULL, d_ytd DECIMAL(16, 2) NOT NULL,
          d_tax DECIMAL(4, 4) NOT NULL, d_name VARCHAR(10) NOT NULL,
          d_street_1 VARCHAR(20) NOT NULL, d_street_2 VARCHAR(20) NOT NULL, d_city VARCHAR(20) NOT NULL,
          d_state CHAR(2) NOT NULL, d_zip CHAR(9) NOT NULL,
          CONSTRAINT district_i1 PRIMARY KEY (d_w_id, d_id))
      - CREATE TABLE IF NOT EXISTS customer (
          c_since ${time_type()} NOT NULL, c_id INT NOT NULL, c_w_id INT NOT NULL, c_d_id SMALLINT NOT NULL,
          c_payment_cnt SMALLINT NOT NULL, c_delivery_cnt SMALLINT NOT NULL,
          c_first VARCHAR(16) NOT NULL, c_middle CHAR(2) NOT NULL, c_last VARCHAR(16) NOT NULL,
          c_street_1 VARCHAR(20) NOT NULL, c_street_2 VARCHAR(20) NOT NULL, c_city VARCHAR(20) NOT NULL,
          c_state CHAR(2) NOT NULL, c_zip CHAR(9) NOT NULL, c_phone CHAR(16) NOT NULL, c_credit CHAR(2) NOT NULL,
          c_credit_lim DECIMAL(12, 2) NOT NULL, c_discount DECIMAL(4, 4) NOT NULL, c_balance DECIMAL(12, 2) NOT NULL,
          c_ytd_payment DECIMAL(12, 2) NOT NULL, c_data VARCHAR(500) NOT NULL,
          CONSTRAINT customer_i1 PRIMARY KEY (c_w_id, c_d_id, c_id))
      - CREATE TABLE IF NOT EXISTS history (
          h_date ${time_type()} NOT NULL, h_c_id INT, h_c_w_id INT NOT NULL, h_w_id INT NOT NULL,
          h_c_d_id SMALLINT NOT NULL, h_d_id SMALLINT NOT NULL, h_amount DECIMAL(6, 2) NOT NULL, h_data VARCHAR(24) NOT NULL)
      - CREATE TABLE IF NOT EXISTS item (
          i_id INT NOT NULL, i_im_id INT NOT NULL, i_name VARCHAR(24) NOT NULL, i_price DECIMAL(5, 2) NOT NULL,
          i_data VARCHAR(50) NOT NULL,
          CONSTRAINT item_i1 PRIMARY KEY (i_id))
      - CREATE TABLE IF NOT EXISTS stock (
          s_i_id INT NOT NULL, s_w_id INT NOT NULL, s_ytd INT NOT NULL, s_quantity SMALLINT NOT NULL,
          s_order_cnt SMALLINT NOT NULL, s_remote_cnt SMALLINT NOT NULL,
          s_dist_01 CHAR(24) NOT NULL, s_dist_02 CHAR(24) NOT NULL, s_dist_03 CHAR(24) NOT NULL,
          s_dist_04 CHAR(24) NOT NULL, s_dist_05 CHAR(24) NOT NULL, s_dist_06 CHAR(24) NOT NULL,
          s_dist_07 CHAR(24) NOT NULL, s_dist_08 CHAR(24) NOT NULL, s_dist_09 CHAR(24) NOT NULL,
          s_dist_10 CHAR(24) NOT NULL, s_data VARCHAR(50) NOT NULL,
          CONSTRAINT stock_i1 PRIMARY KEY (${stock_key()}))
      - CREATE TABLE IF NOT EXISTS new_order (
          no_w_id INT NOT NULL, no_o_id INT NOT NULL, no_d_id SMALLINT NOT NULL,
          CONSTRAINT new_order_i1 PRIMARY KEY (no_w_id, no_d_id, no_o_id))
      - CREATE TABLE IF NOT EXISTS orders (
          o_entry_d ${time_type()} NOT NULL, o_id INT NOT NULL, o_w_id INT NOT NULL, o_c_id INT NOT NULL,
          o_d_id SMALLINT NOT NULL, o_carrier_id SMALLINT, o_ol_cnt SMALLINT NOT NULL, o_all_local SMALLINT NOT NULL,
          CONSTRAINT orders_i1 PRIMARY KEY (o_w_id, o_d_id, o_id))
      - CREATE TABLE IF NOT EXISTS order_line (
          ol_delivery_d ${time_type()}, ol_o_id INT NOT NULL, ol_w_id INT NOT NULL, ol_i_id INT NOT NULL,
          ol_supply_w_id INT NOT NULL, ol_d_id SMALLINT NOT NULL, ol_number SMALLINT NOT NULL,
          ol_quantity SMALLINT NOT NULL, ol_amount DECIMAL(6, 2), ol_dist_info CHAR(24),
          CONSTRAINT order_line_i1 PRIMARY KEY (ol_w_id, ol_d_id, ol_o_id, ol_number))

  - name: create_indexes
    kind: script
    statements:
      - query: CREATE UNIQUE INDEX customer_i2 ON customer (c_w_id, c_d_id, c_last, c_first, c_id)
        tolerate: [already_exists]
      - query: CREATE UNIQUE INDEX orders_i2 ON orders (o_w_id, o_d_id, o_c_id, o_id)
        tolerate: [already_exists]
      # Statistics of the random text would cost more than all the rest, and help no plan.
      - default: ANALYZE
        postgres: ANALYZE warehouse, district, new_order, orders, item (i_id), customer (c_w_id, c_d_id, c_id, c_last),
          stock (s_w_id, s_i_id, s_quantity), order_line (ol_w_id, ol_d_id, ol_o_id, ol_i_id, ol_supply_w_id, ol_quantity)
        mysql: ANALYZE TABLE warehouse, district, new_order, orders, item, customer, stock, order_line

  - name: drop_tables
    kind: script
    manual: true
    statements:
      - for_each: {const: [order_line, new_order, orders, history, customer, stock, item, district, warehouse]}
        as: table
        do:
          - DROP TABLE IF EXISTS ${ident(table)}
