package backup

import (
	"maps"
	"slices"
	"time"

	"cellarer/host/store"
)

const (
	// Format rises when the archive changes so that an earlier release would misread it.
	Format = 1

	manifestName = "cellarer-backup.json"
	catalogName  = "catalog.sqlite"
	// largestManifest has room for some 50,000 databases.
	largestManifest = 16 << 20
)

// Engine says what made a database's data, and so what can restore it.
type Engine string

// The two engines.
const (
	SQLite   Engine = "SQLite"
	Postgres Engine = "PostgreSQL"
)

func engineOf(location string) Engine {
	if store.IsPostgres(location) {
		return Postgres
	}
	return SQLite
}

// Manifest says what a backup holds.
type Manifest struct {
	Format    int       `json:"format"`
	Release   string    `json:"release"`
	CreatedAt time.Time `json:"created_at"`
	// Home says that what is server-wide is included.
	Home      bool       `json:"home"`
	Catalog   Entry      `json:"catalog"`
	Databases []Database `json:"databases"`
}

// Database is one database in a backup.
type Database struct {
	Name   string `json:"name"`
	Engine Engine `json:"engine"`
	// Data is nil where only the catalog's part is included.
	Data *Entry `json:"data,omitempty"`
	// Formats are those of the state tables in Data.
	Formats formats `json:"formats,omitempty"`
}

// Entry is a file in the archive.
type Entry struct {
	Name   string `json:"name"`
	Size   int64  `json:"size"`
	SHA256 string `json:"sha256"`
}

// formats says how far each part's migrations have come.
type formats map[string]int

// check refuses a part that is newer than known, or unknown.
func (f formats) check(known formats) error {
	for _, part := range slices.Sorted(maps.Keys(f)) {
		if f[part] > known[part] {
			return store.NewerFormat(part, f[part], known[part])
		}
	}
	return nil
}
