package backup

import "slices"

// role says what becomes of a table of the catalog. A test fails for a table that has none.
type role uint8

const (
	// ofDatabase rows belong to the database in the table's owner column, or with none to the
	// server. A restore replaces them.
	ofDatabase role = iota
	// ofServer rows are in a home's backup only. A restore replaces them.
	ofServer
	// particular rows are backed up, and each table is restored in a way of its own.
	particular
	// passing rows are in no backup, and a restore leaves those that are there.
	passing
)

type table struct {
	name string
	role role
	// owner is the column that names a row's database.
	owner string
	// needed picks, where there is no owner, the rows that the database ?0 needs.
	needed string
	// serial is the column that the catalog numbers by itself.
	serial string
}

const (
	itsMembers  = `(SELECT account FROM members WHERE "database" = ?0)`
	itsReleases = `digest IN (SELECT r.digest FROM plugin_releases r JOIN plugin_installs i ON i.digests LIKE '%' || r.digest || '%' WHERE i."database" = ?0)`
)

// tables are in an order in which each comes after those that it refers to.
var tables = []table{
	{name: "databases", role: particular, owner: "name"},
	{name: "accounts", role: particular, needed: `"key" IN ` + itsMembers},
	{name: "subjects", role: particular, needed: "account IN " + itsMembers},
	{name: "subject_ties", role: particular, needed: "account IN " + itsMembers},
	{name: "tokens", role: particular, owner: "database"},
	{name: "plugin_releases", role: particular, needed: itsReleases},
	{name: "plugin_files", role: particular, needed: itsReleases},
	{name: "plugin_secrets", role: particular, owner: "database"},
	{name: "oauth_clients", role: particular, serial: "serial"},
	{name: "audit_events", role: particular, serial: "id"},

	{name: "members", owner: "database"},
	{name: "_cellarer_policy", owner: "owner"},
	{name: "_cellarer_design", owner: "owner"},
	{name: "_cellarer_design_changes", owner: "owner"},
	{name: "plugin_installs", owner: "database"},
	{name: "plugin_options", owner: "database"},
	{name: "kv_spaces", owner: "database"},
	{name: "kv_entries", owner: "database"},
	{name: "doc_collections", owner: "database"},
	{name: "doc_files", needed: `collection IN (SELECT id FROM doc_collections WHERE coalesce("database", '') = ?0)`},
	{name: "usage", owner: "database"},

	{name: "signing_keys", role: ofServer},
	{name: "signing_policy", role: ofServer},
	{name: "outbound_allowances", role: ofServer},
	{name: "audit_retention", role: ofServer},

	{name: "_cellarer_formats", role: passing},
	{name: "catalog_version", role: passing},
	{name: "seats", role: passing},
	{name: "throttles", role: passing},
	{name: "sessions", role: passing, serial: "id"},
	{name: "links", role: passing},
	{name: "connections", role: passing, serial: "id"},
	{name: "connection_tokens", role: passing, serial: "id"},
	{name: "seal_key", role: passing},
	{name: "sealed_values", role: passing},
	{name: "server_address", role: passing},
	{name: "plugin_log", role: passing, serial: "id"},
}

func tableNamed(name string) table {
	return tables[slices.IndexFunc(tables, func(t table) bool { return t.name == name })]
}

// all picks every row.
func (t table) all() rows { return rows{table: t, where: "TRUE"} }

// of picks the rows of a database, or with no name those of the server.
func (t table) of(database string) rows {
	picked := rows{table: t, args: []any{database}}
	switch {
	case t.owner != "" && database != "":
		picked.where = `"` + t.owner + `" = ?0`
	case t.owner != "":
		picked.where = `"` + t.owner + `" IS NULL`
	case t.needed != "":
		picked.where = t.needed
	case database == "":
		picked.where = "TRUE"
	default:
		picked.where = "FALSE"
	}
	return picked
}
