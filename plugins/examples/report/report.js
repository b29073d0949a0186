// A sales report for one year: figures for the model, a table for the person,
// and a file for the spreadsheet. It counts only the invoices that its caller
// may read.
//
//   cellarer plugin install plugins/examples/report/report.js --db chinook

cellarer.plugin({
  name: "report",
  version: "1.0.0",
  description: "Sales by period or country, beside the year before.",
  capabilities: { "data:read": ["Invoice"] },
  settings: [{ name: "currency", description: "What amounts are in.", default: "USD" }],
});

/** @typedef {{label: string, invoices: number, revenue: number, year_before: number, change_percent: number | null}} Row */

/** @type {Record<string, string>} The expression behind each way of grouping. */
const GROUPS = { month: "month(InvoiceDate)", quarter: "quarter(InvoiceDate)", country: "BillingCountry" };

cellarer.tool(
  {
    name: "sales_report",
    title: "Sales report",
    description: "Reports a year's invoices and revenue by month, quarter or country, with the change from the year before.",
    input: {
      type: "object",
      properties: {
        year: { type: "integer" },
        by: { type: "string", enum: Object.keys(GROUPS), description: "Default: month." },
        csv: { type: "boolean", description: "Also return a CSV file." },
      },
      required: ["year"],
    },
  },
  ({ year, by = "month", csv = false }) => {
    const rows = compare(totals(year, by), totals(year - 1, by));
    cellarer.attach(cellarer.text(markdown(rows, by)));
    if (csv) cellarer.attach(cellarer.file(`file:///sales-${year}.csv`, "text/csv", spreadsheet(rows, by)));
    return { year, currency: cellarer.settings.currency, rows };
  },
);

cellarer.prompt(
  { name: "review_sales", description: "Review a year's sales.", arguments: [{ name: "year", required: true }] },
  ({ year }) => `Call sales_report for ${year} by quarter and by country. Name the three largest changes, and what may explain them.`,
);

/**
 * Lets the database do the sums, which keeps them exact.
 * @param {number} year
 * @param {string} by
 * @returns {Map<string, Record<string, any>>} by label; a period's label has no year, so that years can be matched
 */
function totals(year, by) {
  const { rows, truncated } = cellarer.call("aggregate_entities", {
    type: "Invoice",
    filter: "year(InvoiceDate) = :year",
    params: { year },
    group_by: [`${GROUPS[by]} as label`],
    measures: ["count(*) as invoices", "sum(Total) as revenue"],
    limit: 1000,
  });
  if (truncated) throw new cellarer.Error("limit", "there are too many groups for a report", "group by month or quarter");
  return new Map(rows.map((row) => [by === "country" ? (row.label ?? "(none)") : row.label.slice("2021-".length), row]));
}

/**
 * @param {Map<string, Record<string, any>>} now
 * @param {Map<string, Record<string, any>>} before
 * @returns {Row[]}
 */
function compare(now, before) {
  return [...new Set([...now.keys(), ...before.keys()])].sort().map((label) => {
    const revenue = now.get(label)?.revenue ?? 0;
    const year_before = before.get(label)?.revenue ?? 0;
    const change_percent = year_before ? Math.round((1000 * (revenue - year_before)) / Math.abs(year_before)) / 10 : null;
    return { label, invoices: now.get(label)?.invoices ?? 0, revenue, year_before, change_percent };
  });
}

/** @param {Row} row */
const figures = (row) => [row.invoices, row.revenue.toFixed(2), row.year_before.toFixed(2), row.change_percent ?? ""];
const HEADINGS = ["invoices", "revenue", "year before", "change %"];

/** @param {Row[]} rows @param {string} by */
function markdown(rows, by) {
  const plain = (/** @type {string} */ text) => text.replace(/\s+/g, " ").replace(/[\\|`*_[\]<>]/g, "\\$&");
  const lines = [[by, ...HEADINGS], ["---", ...HEADINGS.map(() => "---:")], ...rows.map((row) => [plain(row.label), ...figures(row)])];
  return lines.map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

/** @param {Row[]} rows @param {string} by */
function spreadsheet(rows, by) {
  // The apostrophe keeps a spreadsheet from taking a label for a formula.
  const plain = (/** @type {string} */ text) => `"${text.replace(/^[=+\-@\t\r]/, "'$&").replaceAll('"', '""')}"`;
  return [[by, ...HEADINGS], ...rows.map((row) => [plain(row.label), ...figures(row)])].map((cells) => cells.join(",") + "\r\n").join("");
}
