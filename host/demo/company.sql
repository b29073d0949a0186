CREATE TABLE employee (
  id         INTEGER PRIMARY KEY,
  name       TEXT NOT NULL,
  title      TEXT NOT NULL,
  manager_id INTEGER REFERENCES employee,
  hired_on   DATE NOT NULL,
  salary     DECIMAL(8, 2) NOT NULL
);
CREATE TABLE customer (
  id           INTEGER PRIMARY KEY,
  name         TEXT NOT NULL UNIQUE,
  city         TEXT NOT NULL,
  country      TEXT NOT NULL,
  email        TEXT,
  credit_limit DECIMAL(8, 2) NOT NULL DEFAULT 0,
  owner_id     INTEGER NOT NULL REFERENCES employee
);
CREATE TABLE product (
  id           INTEGER PRIMARY KEY,
  name         TEXT NOT NULL,
  code         TEXT NOT NULL UNIQUE,
  category     TEXT NOT NULL,
  price        DECIMAL(8, 2) NOT NULL CHECK (price >= 0),
  cost         DECIMAL(8, 2) NOT NULL,
  discontinued BOOLEAN NOT NULL DEFAULT FALSE
);
CREATE TABLE sales_order (
  id          INTEGER PRIMARY KEY,
  customer_id INTEGER NOT NULL REFERENCES customer,
  ordered_at  DATETIME NOT NULL,
  shipped_on  DATE,
  status      TEXT NOT NULL DEFAULT 'open' CHECK (status IN ('open', 'shipped', 'paid', 'cancelled')),
  total       DECIMAL(10, 2) NOT NULL DEFAULT 0,
  note        TEXT
);
CREATE TABLE order_line (
  id         INTEGER PRIMARY KEY,
  order_id   INTEGER NOT NULL REFERENCES sales_order ON DELETE CASCADE,
  product_id INTEGER NOT NULL REFERENCES product,
  quantity   INTEGER NOT NULL CHECK (quantity > 0),
  unit_price DECIMAL(8, 2) NOT NULL
);
CREATE INDEX employee_manager ON employee (manager_id);
CREATE INDEX customer_owner ON customer (owner_id);
CREATE INDEX sales_order_customer ON sales_order (customer_id, ordered_at);
CREATE INDEX order_line_order ON order_line (order_id);
CREATE INDEX order_line_product ON order_line (product_id);

CREATE VIEW unpaid_order AS
SELECT o.id, c.name AS customer, o.shipped_on, o.total
FROM sales_order o JOIN customer c ON c.id = o.customer_id
WHERE o.status = 'shipped';

INSERT INTO employee VALUES
  (1, 'Anna Dvořáková',  'Managing director', NULL, '2015-03-02', 6400),
  (2, 'Marek Šťastný',   'Sales, east',       1,    '2017-09-01', 3850.50),
  (3, 'Inès Lefèvre',    'Sales, west',       1,    '2019-01-14', 3975),
  (4, 'Jüri Põldmäe',    'Sales, north',      1,    '2021-06-07', 3420.75),
  (5, 'Zoë Müller',      'Accountant',        1,    '2018-11-19', 4100),
  (6, 'Tomás Núñez',     'Warehouse keeper',  5,    '2022-02-28', 2890.25);

INSERT INTO product (code, name, category, price, cost, discontinued) VALUES
  ('001', 'Assam second flush, 1 kg',       'Tea',       28.40, 16.10, FALSE),
  ('002', 'Darjeeling first flush, 500 g',  'Tea',       41.90, 26.35, FALSE),
  ('003', 'Sencha, 500 g',                  'Tea',       24.75, 13.20, FALSE),
  ('004', 'Matcha, 100 g',                  'Tea',       19.99, 11.40, FALSE),
  ('005', 'Earl Grey, 1 kg',                'Tea',       22.50, 10.95, FALSE),
  ('006', 'Maté, 1 kg',                     'Tea',       14.30,  7.85, FALSE),
  ('007', 'Rooibos with vanilla, 1 kg',     'Tea',       17.60,  9.10, TRUE),
  ('101', 'Yirgacheffe, 1 kg',              'Coffee',    31.20, 19.70, FALSE),
  ('102', 'Tarrazú, 1 kg',                  'Coffee',    27.85, 17.05, FALSE),
  ('103', 'Nariño, 1 kg',                   'Coffee',    25.10, 15.60, FALSE),
  ('104', 'House espresso, 1 kg',           'Coffee',    18.95,  9.80, FALSE),
  ('105', 'Decaffeinated São Paulo, 1 kg',  'Coffee',    21.45, 13.90, FALSE),
  ('201', 'Drinking chocolate, 2 kg',       'Pantry',    23.00, 12.25, FALSE),
  ('202', 'Crème brûlée syrup, 750 ml',     'Pantry',     8.49,  3.95, FALSE),
  ('203', 'Cane sugar sticks, 1,000',       'Pantry',    11.10,  6.40, FALSE),
  ('301', 'Cafetière, 8 cups',              'Equipment', 34.90, 21.00, FALSE),
  ('302', 'Paper filters, 500',             'Equipment',  9.75,  4.15, FALSE),
  ('303', 'Burr grinder',                   'Equipment', 389.00, 268.50, FALSE);

WITH
  town (n, city, country, owner_id) AS (VALUES
    (0, 'Plzeň', 'Czechia', 2), (1, 'Kraków', 'Poland', 2), (2, 'Győr', 'Hungary', 2),
    (3, 'Orléans', 'France', 3), (4, 'Málaga', 'Spain', 3), (5, 'Düsseldorf', 'Germany', 3),
    (6, 'Pärnu', 'Estonia', 4), (7, 'Malmö', 'Sweden', 4), (8, 'Tromsø', 'Norway', 4)),
  venue (n, name) AS (VALUES
    (1, 'Café Lumière'), (2, 'Hotel Orion'), (3, 'Bistro Živa'), (4, 'Station Bakery'), (5, 'Old Mill Tearoom'))
INSERT INTO customer (id, name, city, country, email, credit_limit, owner_id)
SELECT town.n * 5 + venue.n, venue.name || ' ' || city, city, country,
  CASE WHEN (town.n + venue.n) % 7 > 0 THEN 'orders' || (town.n * 5 + venue.n) || '@example.com' END,
  1000 + 500 * ((town.n * 3 + venue.n) % 8), owner_id
FROM town, venue;
