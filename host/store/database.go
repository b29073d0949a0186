package store

import (
	"context"
	"time"

	"github.com/uptrace/bun"

	"cellarer/host/suggest"
	"cellarer/sdk/abi"
)

// Database is the catalog's record of one database.
type Database struct {
	bun.BaseModel `bun:"table:databases" json:"-"`

	Name string `bun:",pk" json:"name"`
	// Location is a SQLite file's absolute path or a PostgreSQL URL. One with
	// a password is sealed by the vault: show it only through [Redact].
	Location string `bun:",notnull" json:"-"`
	// Writable says that Cellarer may write to the source, and keeps the
	// database's state there.
	Writable  bool      `bun:",notnull" json:"writable"`
	CreatedAt time.Time `bun:",notnull" json:"created_at"`

	Anonymous bool `bun:",notnull" json:"anonymous"`
	ReadOnly  bool `bun:",notnull" json:"read_only"`
	UsageLog  bool `bun:",notnull" json:"usage_log"`
	// Seats limits how many members are active at once; 0 is no limit.
	Seats      int      `bun:",notnull" json:"seats"`
	MCPAllow   []string `bun:"mcp_allow,type:text" json:"mcp_allow"`
	AllowedIPs []string `bun:"allowed_ips,type:text" json:"allowed_ips"`
}

// TakesWrites reports whether the database's data may be changed now.
func (d *Database) TakesWrites() bool { return d.Writable && !d.ReadOnly }

// Databases lists the databases by name. db is the catalog or a transaction in it.
func Databases(ctx context.Context, db bun.IDB) ([]*Database, error) {
	databases := []*Database{}
	err := db.NewSelect().Model(&databases).Order("name").Scan(ctx)
	return databases, err
}

// FindDatabase returns one database's record. Its error may name another
// database, so it is for the operator alone.
func FindDatabase(ctx context.Context, db bun.IDB, name string) (*Database, error) {
	databases, err := Databases(ctx, db)
	if err != nil {
		return nil, err
	}
	names := make([]string, len(databases))
	for i, database := range databases {
		if database.Name == name {
			return database, nil
		}
		names[i] = database.Name
	}
	missing := abi.Errorf(abi.CodeNotFound, "no database `%s`", name).WithHint("`cellarer db list` shows those that are attached")
	return nil, suggest.For(missing, name, names)
}
