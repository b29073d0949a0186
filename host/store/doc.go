// Package store owns the connections to SQLite and PostgreSQL: the catalog and
// its migrations, which go through bun, and the sources that hold a database's
// data, which run prepared statements. Of ours it imports only value and abi.
package store
