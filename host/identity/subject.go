package identity

import (
	"context"
	"strings"

	"github.com/uptrace/bun"
)

// The first subject for whom an issuer claims an account is tied to it, so that
// an address which has passed to another person does not bring the account along.

// tie is what an account has one subject for.
type tie struct {
	Account string `bun:",pk"`
	Issuer  string `bun:",pk"`
	// Pairwise marks the subject of bearer tokens, where sign-ins have another.
	Pairwise bool `bun:",pk"`
}

type tieRow struct {
	bun.BaseModel `bun:"table:subject_ties"`
	tie

	Subject string `bun:",notnull"`
}

func createTies(ctx context.Context, tx bun.Tx) error {
	_, err := tx.NewCreateTable().Model((*tieRow)(nil)).ForeignKey(ofAccount).Exec(ctx)
	if err == nil {
		_, err = tx.ExecContext(ctx, "INSERT INTO subject_ties (account, issuer, pairwise, subject) SELECT account, issuer, FALSE, subject FROM subjects")
	}
	return err
}

func (c *Claims) tie() tie { return tie{accountKey(c.User), c.Issuer, c.Pairwise} }

// tiedSubject returns nothing if the account is not tied yet, or belongs nowhere.
func tiedSubject(ctx context.Context, db bun.IDB, t tie) (string, error) {
	row, err := findOne[tieRow](ctx, db.NewSelect().Model((*tieRow)(nil)).
		Where("account = ?0 AND issuer = ?1 AND pairwise = ?2 AND EXISTS (SELECT 1 FROM members WHERE account = ?0)", t.Account, t.Issuer, t.Pairwise))
	if row == nil {
		return "", err
	}
	return row.Subject, nil
}

// tieSubject returns the subject of the account that is claimed, which is the
// claims' own if they are the first.
func tieSubject(ctx context.Context, db bun.IDB, claims *Claims) (string, error) {
	if tied, err := tiedSubject(ctx, db, claims.tie()); tied != "" || claims.Subject == "" || err != nil {
		return tied, err
	}
	if _, err := db.NewInsert().Model(&tieRow{tie: claims.tie(), Subject: claims.Subject}).On("CONFLICT DO NOTHING").Exec(ctx); err != nil {
		return "", err
	}
	return tiedSubject(ctx, db, claims.tie())
}

// checkSubject refuses a bearer token that names a member, but is another person's.
// A tie ends only with its account, which raises the catalog's version, so the roster may keep it.
func (r *roster) checkSubject(ctx context.Context, db bun.IDB, claims *Claims) error {
	if strings.EqualFold(claims.Subject, claims.User) {
		return nil
	}
	tied, known := r.subjects.Load(claims.tie())
	if !known {
		subject, err := tieSubject(ctx, db, claims)
		if err != nil {
			return err
		}
		if tied = subject; subject != "" {
			r.subjects.Store(claims.tie(), subject)
		}
	}
	if tied != claims.Subject {
		return refusedBadToken
	}
	return nil
}
