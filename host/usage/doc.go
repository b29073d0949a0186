// Package usage counts how often and for how long a database's forms, view
// pages, queries, tools and scripts run. It keeps daily totals in the catalog,
// and imports only identity and store.
package usage
