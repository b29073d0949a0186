CREATE TABLE Invoice (InvoiceId INTEGER PRIMARY KEY, InvoiceDate DATETIME, BillingCountry TEXT, Total NUMERIC(10, 2));
INSERT INTO Invoice (InvoiceDate, BillingCountry, Total) VALUES
  ('2024-01-15 00:00:00', 'Norway', 0.20),
  ('2024-11-02 00:00:00', 'Chile', 8.00),
  ('2025-01-03 00:00:00', 'Norway', 0.10),
  ('2025-01-20 00:00:00', 'Norway', 0.20),
  ('2025-06-30 00:00:00', '=1+1|x', 5.00);
