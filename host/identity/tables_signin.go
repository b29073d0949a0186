package identity

import (
	"context"

	"github.com/uptrace/bun"
)

// The times of these tables are in Unix seconds. Adding a row to them does not
// raise the catalog's version.

type sessionRow struct {
	bun.BaseModel `bun:"table:sessions"`

	ID        int64  `bun:",pk,autoincrement"`
	Hash      string `bun:",notnull,unique"`
	Account   string `bun:",notnull"`
	Address   string `bun:",notnull"`
	ExpiresAt int64  `bun:",notnull"`
}

type linkRow struct {
	bun.BaseModel `bun:"table:links"`

	Account string `bun:",pk"`
	Hash    string `bun:",notnull,unique"`
	// OnlyIn is the database of the admin who made the link, which is void once
	// the account belongs to another too. It is empty in Administrator's links.
	OnlyIn       string `bun:",notnull"`
	SetsPassword bool   `bun:",notnull"`
	ExpiresAt    int64  `bun:",notnull"`
}

// subjectRow is what the OpenID Connect provider last said of an account.
type subjectRow struct {
	bun.BaseModel `bun:"table:subjects"`

	Account string   `bun:",pk"`
	Issuer  string   `bun:",notnull"`
	Subject string   `bun:",notnull"`
	Groups  []string `bun:",type:text"`
}

type connectionRow struct {
	bun.BaseModel `bun:"table:connections"`

	ID          int64  `bun:",pk,autoincrement"`
	Database    string `bun:",notnull"`
	Account     string `bun:",notnull"`
	ClientID    string `bun:",notnull"`
	ClientName  string `bun:",notnull"`
	RedirectURI string `bun:",notnull"`
	Challenge   string `bun:",notnull"`
	Scopes      Scopes `bun:",notnull"`
	CodeHash    string `bun:",notnull,unique"`
	// FamilyHash is that of the part which all the connection's refresh tokens
	// share. It is empty until the code is redeemed.
	FamilyHash  string `bun:",notnull"`
	CreatedAt   int64  `bun:",notnull"`
	RefreshedAt int64  `bun:",notnull"`
	ExpiresAt   int64  `bun:",notnull"`
	Name        string `bun:",scanonly"`
}

// connectionTokenRow is an access or a refresh token. The secret's prefix tells which.
type connectionTokenRow struct {
	bun.BaseModel `bun:"table:connection_tokens"`

	ID         int64  `bun:",pk,autoincrement"`
	Hash       string `bun:",notnull,unique"`
	Connection int64  `bun:",notnull"`
	Refresh    bool   `bun:",notnull"`
	Scopes     Scopes `bun:",notnull"`
	ExpiresAt  int64  `bun:",notnull"`
}

func createSignInTables(ctx context.Context, tx bun.Tx) error {
	const ofConnection = `("connection") REFERENCES connections (id) ON DELETE CASCADE`
	for _, table := range []*bun.CreateTableQuery{
		tx.NewCreateTable().Model((*sessionRow)(nil)).ForeignKey(ofAccount),
		tx.NewCreateTable().Model((*linkRow)(nil)).ForeignKey(ofAccount),
		tx.NewCreateTable().Model((*subjectRow)(nil)).ForeignKey(ofAccount),
		tx.NewCreateTable().Model((*connectionRow)(nil)).ForeignKey(ofDatabase).ForeignKey(ofAccount),
		tx.NewCreateTable().Model((*connectionTokenRow)(nil)).ForeignKey(ofConnection),
	} {
		if _, err := table.Exec(ctx); err != nil {
			return err
		}
	}
	for _, index := range [][2]string{
		{"sessions", "account"}, {"connections", "account"}, {"connections", "family_hash"}, {"connection_tokens", "connection"},
	} {
		table, column := index[0], index[1]
		if _, err := tx.NewCreateIndex().Table(table).Index(table + "_" + column).Column(column).Exec(ctx); err != nil {
			return err
		}
	}
	return nil
}

// prune deletes, of the rows whose column holds owner, those that have expired
// and all but the newest keep.
func prune(ctx context.Context, tx bun.Tx, table, column string, owner any, now int64, keep int) error {
	_, err := tx.ExecContext(ctx,
		"DELETE FROM ?0 WHERE ?1 = ?2 AND id NOT IN (SELECT id FROM ?0 WHERE ?1 = ?2 AND expires_at > ?3 ORDER BY id DESC LIMIT ?4)",
		bun.Ident(table), bun.Ident(column), owner, now, keep)
	return err
}
