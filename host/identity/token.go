package identity

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/uptrace/bun"

	"cellarer/host/audit"
	"cellarer/host/store"
	"cellarer/sdk/abi"
)

// TokenLifetime is how long a personal token lasts.
const TokenLifetime = 90 * 24 * time.Hour

// Token describes a personal token. The secret itself is not kept.
type Token struct {
	Database  string    `json:"database"`
	User      string    `json:"user"`
	Scopes    Scopes    `json:"scopes"`
	CreatedAt time.Time `json:"created_at"`
	ExpiresAt time.Time `json:"expires_at"`
	Expired   bool      `json:"expired"`
}

// NewToken is a token with its secret, which nothing can show again.
type NewToken struct {
	Token
	Secret string
	// Replaced says that the member's earlier token has stopped working.
	Replaced bool
}

func (r *tokenRow) expired(now time.Time) bool { return !now.Before(r.ExpiresAt) }

func (r *tokenRow) token(now time.Time) Token {
	return Token{Database: r.Database, User: r.Name, Scopes: r.Scopes, CreatedAt: r.CreatedAt.UTC(), ExpiresAt: r.ExpiresAt.UTC(), Expired: r.expired(now)}
}

func (r *tokenRow) describe() string { return fmt.Sprintf("%s scopes=%s", r.Name, r.Scopes) }

// CreateToken gives a member a token for one database, in place of any that they had there.
func (d *Directory) CreateToken(ctx context.Context, by audit.Actor, database, user string, scopes Scopes) (NewToken, error) {
	now := d.now().Truncate(time.Second)
	issued := NewToken{Secret: newSecret(tokenPrefix)}
	err := d.changeToken(ctx, by, database, user, "token create", func(tx bun.Tx, row *tokenRow) (_ string, err error) {
		if issued.Replaced, err = touches(tx.NewDelete().Model(row).WherePK().Exec(ctx)); err != nil {
			return "", err
		}
		row.Hash, row.Scopes, row.CreatedAt, row.ExpiresAt = hashToken(issued.Secret), scopes, now, now.Add(TokenLifetime)
		issued.Token = row.token(now)
		_, err = tx.NewInsert().Model(row).Exec(ctx)
		return row.describe(), err
	})
	if err != nil {
		return NewToken{}, err
	}
	return issued, nil
}

// SetTokenScopes changes what a member's token may be used for.
func (d *Directory) SetTokenScopes(ctx context.Context, by audit.Actor, database, user string, scopes Scopes) error {
	return d.changeToken(ctx, by, database, user, "token set", func(tx bun.Tx, row *tokenRow) (string, error) {
		row.Scopes = scopes
		return row.describe(), row.mustExist(touches(tx.NewUpdate().Model(row).Column("scopes").WherePK().Exec(ctx)))
	})
}

// DeleteToken ends a member's token.
func (d *Directory) DeleteToken(ctx context.Context, by audit.Actor, database, user string) error {
	return d.changeToken(ctx, by, database, user, "token delete", func(tx bun.Tx, row *tokenRow) (string, error) {
		return row.Name, row.mustExist(touches(tx.NewDelete().Model(row).WherePK().Exec(ctx)))
	})
}

// Tokens lists a database's tokens by user.
func (d *Directory) Tokens(ctx context.Context, database string) ([]Token, error) {
	r, _, err := d.knownRoster(ctx, database)
	if err != nil {
		return nil, err
	}
	tokens := make([]Token, 0, len(r.byHash))
	for _, row := range r.byHash {
		tokens = append(tokens, row.token(d.now()))
	}
	slices.SortFunc(tokens, func(a, b Token) int { return strings.Compare(accountKey(a.User), accountKey(b.User)) })
	return tokens, nil
}

// changeToken hands apply a row that holds the key of the member's token.
func (d *Directory) changeToken(ctx context.Context, by audit.Actor, database, user, action string, apply func(bun.Tx, *tokenRow) (string, error)) error {
	return d.change(ctx, by, database, action, func(tx bun.Tx, _ *store.Database) (string, error) {
		member, err := findMember(ctx, tx, database, user)
		if err != nil {
			return "", err
		}
		if err := guardAccount(ctx, tx, by, database, member.Name); err != nil {
			return "", err
		}
		return apply(tx, &tokenRow{Database: database, Account: member.Account, Name: member.Name})
	})
}

func touches(result sql.Result, err error) (bool, error) {
	if err != nil {
		return false, err
	}
	n, err := result.RowsAffected()
	return n > 0, err
}

func (r *tokenRow) mustExist(found bool, err error) error {
	if err == nil && !found {
		return abi.Errorf(abi.CodeNotFound, "`%s` has no token for `%s`", r.Name, r.Database).WithHint("`cellarer token create` makes one")
	}
	return err
}
