package identity

import (
	"context"
	"database/sql/driver"
	"encoding/json"
	"time"

	"github.com/uptrace/bun"
)

// The column "account" of the other tables holds an account's key.
type accountRow struct {
	bun.BaseModel `bun:"table:accounts"`

	Key          string `bun:",pk"`
	Name         string `bun:",notnull"`
	PasswordHash string `bun:",notnull"`
}

type memberRow struct {
	bun.BaseModel `bun:"table:members"`

	Database string     `bun:",pk"`
	Account  string     `bun:",pk"`
	Admin    bool       `bun:",notnull"`
	Groups   []string   `bun:",type:text"`
	Attrs    attributes `bun:",type:text"`
	Name     string     `bun:",scanonly"`
}

// attributes are stored as JSON text. Bun's own encoding of a map alters a value
// that holds the characters \u0000.
type attributes map[string]string

func (a attributes) Value() (driver.Value, error) {
	text, err := json.Marshal(a)
	return string(text), err
}

// tokenRow refers to an account and not to a membership, which Administrator lacks.
type tokenRow struct {
	bun.BaseModel `bun:"table:tokens"`

	Database  string    `bun:",pk"`
	Account   string    `bun:",pk"`
	Hash      string    `bun:",notnull,unique"`
	Scopes    Scopes    `bun:",notnull"`
	CreatedAt time.Time `bun:",notnull"`
	ExpiresAt time.Time `bun:",notnull"`
	Name      string    `bun:",scanonly"`
}

type seatRow struct {
	bun.BaseModel `bun:"table:seats"`

	Database string `bun:",pk"`
	Account  string `bun:",pk"`
	// TakenAt and SeenAt are in Unix microseconds.
	TakenAt int64 `bun:",notnull"`
	SeenAt  int64 `bun:",notnull"`
}

const (
	ofDatabase = `("database") REFERENCES databases (name) ON DELETE CASCADE`
	ofAccount  = `(account) REFERENCES accounts ("key") ON DELETE CASCADE`
	ofMember   = `("database", account) REFERENCES members ("database", account) ON DELETE CASCADE`
)

func createTables(ctx context.Context, tx bun.Tx) error {
	for _, table := range []*bun.CreateTableQuery{
		tx.NewCreateTable().Model((*accountRow)(nil)),
		tx.NewCreateTable().Model((*memberRow)(nil)).ForeignKey(ofDatabase).ForeignKey(ofAccount),
		tx.NewCreateTable().Model((*tokenRow)(nil)).ForeignKey(ofDatabase).ForeignKey(ofAccount),
		tx.NewCreateTable().Model((*seatRow)(nil)).ForeignKey(ofMember),
	} {
		if _, err := table.Exec(ctx); err != nil {
			return err
		}
	}
	if _, err := tx.NewCreateIndex().Model((*memberRow)(nil)).Index("members_account").Column("account").Exec(ctx); err != nil {
		return err
	}
	_, err := tx.NewInsert().Model(&accountRow{Key: accountKey(Administrator), Name: Administrator}).Exec(ctx)
	return err
}

// selectNamed selects a database's rows with their accounts' names, in the order of those.
func selectNamed(db bun.IDB, rows any, database string) *bun.SelectQuery {
	return db.NewSelect().Model(rows).ColumnExpr("?TableAlias.*, a.name").
		Join(`JOIN accounts AS a ON a."key" = ?TableAlias.account`).
		Where(`?TableAlias."database" = ?`, database).OrderExpr(`a."key"`)
}
