package registry

import (
	"context"
	"time"

	"github.com/uptrace/bun"

	"cellarer/host/signing"
	"cellarer/sdk/abi"
)

// Target names a plugin in one database, or in all.
type Target struct {
	Plugin string `bun:",notnull" json:"name"`
	// Database is empty for all databases, those added later included.
	Database string `bun:",nullzero" json:"database"`
}

// Where says in words which databases the target is for.
func (t Target) Where() string {
	if t.Database == "" {
		return "all databases"
	}
	return "the database `" + t.Database + "`"
}

// everywhere returns the target that this one inherits from.
func (t Target) everywhere() Target { return Target{Plugin: t.Plugin} }

// deleteFrom begins a statement that deletes the target's rows of a model.
func (t Target) deleteFrom(tx bun.Tx, model any) *bun.DeleteQuery {
	return tx.NewDelete().Model(model).Where("plugin = ? AND COALESCE(database, '') = ?", t.Plugin, t.Database)
}

// Release is one file of a plugin, as it was installed.
type Release struct {
	bun.BaseModel `bun:"table:plugin_releases" json:"-"`

	// Digest is the SHA-256 of the file, signature included.
	Digest     string `bun:",pk"              json:"digest,omitempty"`
	FileName   string `bun:",notnull"         json:"file,omitempty"`
	JavaScript bool   `bun:"javascript,notnull" json:"javascript"`
	// Origin is the pinned OCI reference that the file came from, if any.
	Origin      string        `bun:",notnull" json:"origin,omitempty"`
	Signer      signing.Key   `bun:",notnull" json:"signer,omitempty"`
	InstalledAt time.Time     `bun:",notnull" json:"installed_at,omitzero"`
	Manifest    *abi.Manifest `bun:"-" json:"manifest"`
	// ManifestJSON is bytes, because bun alters the escape of a NUL in JSON.
	ManifestJSON []byte `bun:"manifest,notnull" json:"-"`
	// UnusedSince is when the last install let go of it, in Unix seconds.
	UnusedSince int64 `bun:",notnull" json:"-"`
}

// fileRow stands apart from its release, which is read far more often.
type fileRow struct {
	bun.BaseModel `bun:"table:plugin_files"`

	Digest  string `bun:",pk"`
	Content []byte `bun:",notnull"`
}

// installRow is a plugin in one database or in all.
type installRow struct {
	bun.BaseModel `bun:"table:plugin_installs"`
	Target

	// Digests are the releases that it has had; the last is served.
	Digests []string `bun:"type:text,notnull"`
}

func (i *installRow) current() string { return i.Digests[len(i.Digests)-1] }

type optionKind string

const (
	// optionSwitch is "on" or "off", for the tool that it names or else the plugin.
	optionSwitch  optionKind = "switch"
	optionSetting optionKind = "setting"
)

// optionRow is a choice made for a plugin in one database or in all. It does not
// belong to an install, so a database can adjust a plugin that all of them have.
type optionRow struct {
	bun.BaseModel `bun:"table:plugin_options"`
	Target

	Kind  optionKind `bun:",notnull"`
	Name  string     `bun:",notnull"`
	Value string     `bun:",notnull"`
}

func createTables(ctx context.Context, tx bun.Tx) error {
	const ofDatabase = "(database) REFERENCES databases (name) ON DELETE CASCADE"
	for _, table := range []*bun.CreateTableQuery{
		tx.NewCreateTable().Model((*Release)(nil)),
		tx.NewCreateTable().Model((*fileRow)(nil)).ForeignKey("(digest) REFERENCES plugin_releases (digest) ON DELETE CASCADE"),
		tx.NewCreateTable().Model((*installRow)(nil)).ForeignKey(ofDatabase),
		tx.NewCreateTable().Model((*optionRow)(nil)).ForeignKey(ofDatabase),
	} {
		if _, err := table.Exec(ctx); err != nil {
			return err
		}
	}
	return nil
}
