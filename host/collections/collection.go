package collections

import (
	"regexp"
	"slices"
	"unicode/utf8"

	"github.com/uptrace/bun"

	"cellarer/host/identity"
	"cellarer/sdk/abi"
)

// Manual is the name of the built-in collection.
const Manual = "cellarer"

// Audience says who may read a collection.
type Audience string

// The audiences, each of which includes those before it.
const (
	Admins  Audience = "admins"
	Members Audience = "members"
	Public  Audience = "public"
)

const maxNameLength = 64

var namePattern = regexp.MustCompile(`^[\pL\pN][\pL\pN_.-]*$`)

// Collection is a folder of documentation under a name.
type Collection struct {
	bun.BaseModel `bun:"table:doc_collections" json:"-"`

	// ID names the folder of the index.
	ID   string `bun:",pk" json:"-"`
	Name string `bun:",notnull" json:"name"`
	// Database is empty for a collection that all databases have.
	Database string `bun:",nullzero" json:"database,omitempty"`
	// Folder is an absolute path, and empty for the manual.
	Folder   string   `bun:",notnull" json:"folder,omitempty"`
	Audience Audience `bun:",notnull" json:"audience"`
}

var manual = Collection{ID: Manual, Name: Manual, Audience: Admins}

var errManual = abi.Errorf(abi.CodeInvalid, "the collection `%s` is the built-in manual, which is read-only", Manual).
	WithHint("your own documentation needs another name")

func (c Collection) check() error {
	switch {
	case c.Name == Manual:
		return errManual
	case !namePattern.MatchString(c.Name) || utf8.RuneCountInString(c.Name) > maxNameLength:
		return abi.Errorf(abi.CodeInvalid, "%q cannot be a collection's name", c.Name).
			WithHint("use up to %d letters, digits and _ . -, starting with a letter or digit", maxNameLength)
	case !slices.Contains([]Audience{Admins, Members, Public}, c.Audience):
		return abi.Errorf(abi.CodeInvalid, "no audience `%s`", c.Audience).WithHint("use admins, members or public")
	}
	return nil
}

// servedIn reports whether a database has the collection.
func (c Collection) servedIn(database string) bool { return c.Database == "" || c.Database == database }

func (c Collection) readableBy(caller *identity.Caller) bool {
	if c.ID == Manual {
		return caller.Admin
	}
	return c.servedIn(caller.Database) && caller.Scopes.Has(identity.ScopeRead) &&
		(caller.Admin || c.Audience == Public || c.Audience == Members && !caller.Anonymous())
}
