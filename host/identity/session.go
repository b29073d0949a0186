package identity

import (
	"context"
	"net/netip"
	"time"

	"github.com/uptrace/bun"

	"cellarer/host/audit"
	"cellarer/sdk/abi"
)

const (
	// SessionLifetime is how long a browser stays signed in.
	SessionLifetime = 7 * 24 * time.Hour
	// maxSessions bounds one account's. The oldest gives way.
	maxSessions = 50
)

// Session is a browser's proof of having signed in. Only the secret's hash is kept.
type Session struct {
	Secret    string
	ExpiresAt time.Time
	Account   *Account
}

// Visitor is where someone who signs in comes from.
type Visitor struct {
	Address netip.Addr
	Client  string
}

// StartSession signs in someone whose identity the caller has made sure of.
func (d *Directory) StartSession(ctx context.Context, user string, from Visitor) (session Session, err error) {
	err = d.catalog.DB.RunInTx(ctx, nil, func(ctx context.Context, tx bun.Tx) error {
		account, err := findAccount(ctx, tx, user)
		if err != nil {
			return err
		}
		if account == nil {
			return abi.Errorf(abi.CodeNotFound, "no account `%s`", user).WithHint("`cellarer user add` makes one")
		}
		session, err = d.startSession(ctx, tx, account, from, "direct", SessionLifetime)
		return err
	})
	return session, err
}

// startSession logs means, which is how the person proved who they are.
func (d *Directory) startSession(ctx context.Context, tx bun.Tx, account *accountRow, from Visitor, means string, lifetime time.Duration) (Session, error) {
	now := d.now()
	session := Session{Secret: newSecret(sessionPrefix), ExpiresAt: now.Add(lifetime), Account: account.account()}
	if err := prune(ctx, tx, "sessions", "account", account.Key, now.Unix(), maxSessions-1); err != nil {
		return Session{}, err
	}
	row := &sessionRow{Hash: hashToken(session.Secret), Account: account.Key, Address: Subscriber(from.Address).String(), ExpiresAt: session.ExpiresAt.Unix()}
	if _, err := tx.NewInsert().Model(row).Exec(ctx); err != nil {
		return Session{}, err
	}
	return session, audit.Write(ctx, tx, audit.Event{
		At: now, Kind: audit.KindCall, User: account.Name, Client: from.Client, Address: from.Address, Action: actionSignIn, Detail: means, Count: 1,
	})
}

const actionSignIn = "sign in"

// SignedIn returns the account of a session's secret, or nil if that is empty,
// wrong, or of a session that has ended.
func (d *Directory) SignedIn(ctx context.Context, secret string) (*Account, error) {
	if secret == "" {
		return nil, nil
	}
	row, err := findOne[accountRow](ctx, selectAccounts(d.catalog.DB).
		Where(`"key" = (SELECT account FROM sessions WHERE hash = ? AND expires_at > ?)`, hashToken(secret), d.now().Unix()))
	if row == nil {
		return nil, err
	}
	return row.account(), nil
}

// EndSession signs a browser out. A session that has ended already is no error.
func (d *Directory) EndSession(ctx context.Context, secret string) error {
	_, err := d.catalog.DB.NewDelete().Model((*sessionRow)(nil)).Where("hash = ?", hashToken(secret)).Exec(ctx)
	return err
}
