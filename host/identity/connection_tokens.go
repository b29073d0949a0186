package identity

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/uptrace/bun"

	"cellarer/host/audit"
)

const (
	// AccessLifetime is how long an app's access token lasts.
	AccessLifetime = time.Hour
	// ReuseWindow is how long a refresh token still works once it has been used,
	// for the apps that refresh twice at once.
	ReuseWindow = time.Minute
	// maxConnectionTokens bounds the live tokens of a connection. The oldest give way.
	maxConnectionTokens = 64
)

// ErrBadGrant is the answer to every code or refresh token that does not work.
var ErrBadGrant = errors.New("the code or refresh token is wrong, used, expired or disconnected")

// errReplayed means that two parties hold one secret, so one of them has stolen it.
var errReplayed = errors.New("replayed")

// Issued is a connection's new pair of tokens.
type Issued struct {
	Access, Refresh string
	Scopes          Scopes
	Lifetime        time.Duration
}

// Check is asked whether whoever presents a code or a token may have what it
// opens. It returns the scopes for the access token, of those of the connection.
type Check func(Connection) (Scopes, error)

// Redeem exchanges a code for the first tokens. A code that passes check a
// second time ends its connection.
func (d *Directory) Redeem(ctx context.Context, code string, check Check) (Issued, error) {
	family := newSecret(refreshPrefix)
	return d.issue(ctx, "code_hash", code, family, check, func(ctx context.Context, tx bun.Tx, row *connectionRow, now time.Time) error {
		row.FamilyHash, row.ExpiresAt = hashToken(family), now.Add(ConnectionLifetime).Unix()
		first, err := touches(tx.NewUpdate().Model(row).Column("family_hash", "expires_at").WherePK().Where("family_hash = ''").Exec(ctx))
		if err == nil && !first {
			return errReplayed
		}
		return err
	})
}

// Refresh exchanges a refresh token for new tokens. One that comes again after
// [ReuseWindow] ends its connection. It is known by its family, so used tokens
// need not be kept.
func (d *Directory) Refresh(ctx context.Context, secret string, check Check) (Issued, error) {
	family := familyOf(secret)
	return d.issue(ctx, "family_hash", family, family, check, func(ctx context.Context, tx bun.Tx, row *connectionRow, now time.Time) error {
		token, err := findOne[connectionTokenRow](ctx, tx.NewSelect().Model((*connectionTokenRow)(nil)).
			Where("hash = ? AND expires_at > ?", hashToken(secret), now.Unix()))
		if token == nil {
			return cmp.Or(err, errReplayed)
		}
		if token.ExpiresAt < row.ExpiresAt {
			return nil // used a moment ago, and what it gave then stays good
		}
		// Its twins are used up with it, or a thief could live on one of them.
		_, err = tx.NewUpdate().Model((*connectionTokenRow)(nil)).Set("expires_at = ?", now.Add(ReuseWindow).Unix()).
			Where(`"connection" = ? AND refresh AND expires_at = ?`, row.ID, row.ExpiresAt).Exec(ctx)
		return err
	})
}

func familyOf(refreshToken string) string {
	family, _, _ := strings.Cut(refreshToken, ".")
	return family
}

// issue finds the connection whose column holds the hash of key, lets spend use
// up what was presented, and makes new tokens.
func (d *Directory) issue(ctx context.Context, column, key, family string, check Check, spend func(context.Context, bun.Tx, *connectionRow, time.Time) error) (Issued, error) {
	// Looking first keeps strangers from taking the write lock.
	row, err := findOne[connectionRow](ctx, d.selectConnections(d.catalog.DB).Where("? = ?", bun.Ident(column), hashToken(key)))
	if row == nil {
		return Issued{}, cmp.Or(err, ErrBadGrant)
	}
	scopes, err := check(row.connection())
	if err != nil {
		return Issued{}, err
	}
	now := d.now()
	issued := Issued{Access: newSecret(accessPrefix), Refresh: newSecret(family + "."), Scopes: scopes & row.Scopes}
	err = d.catalog.DB.RunInTx(ctx, nil, func(ctx context.Context, tx bun.Tx) error {
		// Writing the connection's row makes those who come together take turns.
		row.RefreshedAt = now.Unix()
		if alive, err := touches(tx.NewUpdate().Model(row).Column("refreshed_at").WherePK().Exec(ctx)); !alive {
			return cmp.Or(err, ErrBadGrant)
		}
		if err := spend(ctx, tx, row, now); err != nil {
			return err
		}
		if err := prune(ctx, tx, "connection_tokens", "connection", row.ID, now.Unix(), maxConnectionTokens-2); err != nil {
			return err
		}
		issued.Lifetime = min(AccessLifetime, time.Duration(row.ExpiresAt-now.Unix())*time.Second)
		_, err := tx.NewInsert().Model(&[]connectionTokenRow{
			{Hash: hashToken(issued.Access), Connection: row.ID, Scopes: issued.Scopes, ExpiresAt: now.Add(issued.Lifetime).Unix()},
			{Hash: hashToken(issued.Refresh), Connection: row.ID, Refresh: true, ExpiresAt: row.ExpiresAt},
		}).Returning("NULL").Exec(ctx)
		return err
	})
	if errors.Is(err, errReplayed) {
		err = cmp.Or(d.disconnect(ctx, row.actor(), row, "replayed"), ErrBadGrant)
	}
	if err != nil {
		return Issued{}, err
	}
	return issued, nil
}

func (r *connectionRow) actor() audit.Actor { return audit.Actor{User: r.Name, Client: r.ClientName} }

// Revoke ends the connection of an access or a refresh token, if it is the
// client's own. Any other token is no error.
func (d *Directory) Revoke(ctx context.Context, clientID, secret string) error {
	row, err := findOne[connectionRow](ctx, d.selectConnections(d.catalog.DB).Where("client_id = ?", clientID).
		Where(`family_hash = ? OR id = (SELECT "connection" FROM connection_tokens WHERE hash = ?)`, hashToken(familyOf(secret)), hashToken(secret)))
	if row == nil {
		return err
	}
	return d.disconnect(ctx, row.actor(), row, "revoked")
}

// access is what an access token opens.
type access struct {
	Account   string
	Scopes    Scopes
	ExpiresAt int64
}

// findAccess returns nil for a token that does not open the roster's database.
// Issuing a token leaves the catalog's version alone, so one that the roster
// does not know yet is looked up. Ending one raises it, and so empties the roster.
func (r *roster) findAccess(ctx context.Context, db bun.IDB, hash string) (*access, error) {
	if known, ok := r.accesses.Get(hash); ok {
		return known, nil
	}
	found, err := findOne[access](ctx, db.NewSelect().TableExpr("connection_tokens AS t").ColumnExpr("c.account, t.scopes, t.expires_at").
		Join(`JOIN connections AS c ON c.id = t."connection"`).Where(`t.hash = ? AND c."database" = ?`, hash, r.database.Name))
	if found != nil {
		r.accesses.Add(hash, found)
	}
	return found, err
}
