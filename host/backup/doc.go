// Package backup writes a database or a whole home to one file, brings it back,
// and moves a catalog or a database to PostgreSQL. It stands above host, as the
// command line does.
//
// A backup is a ZIP archive of a manifest, a catalog and each database's data.
// The catalog in it is a SQLite file whatever the home's engine, so the ordinary
// migrations bring an old backup up to date, and either engine can take its rows.
package backup
