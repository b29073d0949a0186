package identity

import (
	"cmp"
	"context"
	"net/netip"

	"github.com/uptrace/bun"

	"cellarer/host/audit"
	"cellarer/sdk/abi"
)

// ErrWrongPassword is also the answer for an account that does not exist or has no password.
var ErrWrongPassword = abi.Errorf(abi.CodeForbidden, "the name or the password is wrong")

// The paces of wrong passwords. A name is counted whether or not it is an account's.
var (
	// guessesByPair stops one guesser long before they can lock anybody else out.
	guessesByPair    = Pace{Name: "guess", PerMinute: 1, AtOnce: 5}
	guessesByAddress = Pace{Name: "guess-from", PerMinute: 10, AtOnce: 30}
	guessesByName    = Pace{Name: "guess-at", PerMinute: 3, AtOnce: 20}
)

var errGuessing = abi.Errorf(abi.CodeLimit, "too many wrong passwords have been tried").WithHint("try again in a minute")

// guess returns what a password counts as until it has proved right, so that many at once
// gain nothing. The owner of a name gets in from a familiar address however much others guess.
func guess(user string, address netip.Addr, familiar bool) turns {
	// Only a little of its hash is stored, as the name may be a mistyped password.
	name := hashToken(accountKey(user))[:6]
	counted := turns{}.add(guessesByAddress, address.String()).add(guessesByPair, name+" "+address.String())
	if !familiar {
		counted.add(guessesByName, name)
	}
	return counted
}

// SignIn starts a session for whoever knows an account's password. It fails
// with [ErrWrongPassword], or with a [*Refusal] after too many of those.
func (a *Admission) SignIn(ctx context.Context, user, password string, from Visitor) (session Session, _ error) {
	account, err := a.checkPassword(ctx, user, password, from)
	if err != nil {
		return Session{}, err
	}
	d := a.directory
	err = d.catalog.DB.RunInTx(ctx, nil, func(ctx context.Context, tx bun.Tx) error {
		if err := holdPassword(ctx, tx, account); err != nil {
			return err
		}
		session, err = d.startSession(ctx, tx, account, from, "password", SessionLifetime)
		return err
	})
	return session, err
}

// ChangePassword ends an account's sessions, link and connected apps, and starts
// a new session. It fails as [Admission.SignIn] does, or with [ErrPasswordLength].
func (a *Admission) ChangePassword(ctx context.Context, user, current, next string, from Visitor) (session Session, _ error) {
	account, err := a.checkPassword(ctx, user, current, from)
	if err != nil {
		return Session{}, err
	}
	hash, err := hashPassword(ctx, &next)
	if err != nil {
		return Session{}, err
	}
	err = a.directory.catalog.Change(ctx, func(ctx context.Context, tx bun.Tx) error {
		if err := holdPassword(ctx, tx, account); err != nil {
			return err
		}
		session, err = a.directory.choosePassword(ctx, tx, account, hash, from, "password")
		return err
	})
	return session, err
}

// choosePassword sets a password for its owner, who is then signed in.
func (d *Directory) choosePassword(ctx context.Context, tx bun.Tx, account *accountRow, hash string, from Visitor, means string) (Session, error) {
	account.PasswordHash = hash
	if err := setPassword(ctx, tx, account.Key, hash); err != nil {
		return Session{}, err
	}
	by := audit.Actor{User: account.Name, Client: from.Client}
	if err := audit.Write(ctx, tx, audit.Change(d.now(), by, "", "user set", account.Name+" password")); err != nil {
		return Session{}, err
	}
	return d.startSession(ctx, tx, account, from, means, SessionLifetime)
}

// holdPassword fails if the password has changed since it was checked, and
// keeps it from changing until tx ends.
func holdPassword(ctx context.Context, tx bun.Tx, account *accountRow) error {
	same, err := touches(tx.NewUpdate().Model(account).Column("password_hash").WherePK().Where("password_hash = ?", account.PasswordHash).Exec(ctx))
	if err == nil && !same {
		return ErrWrongPassword
	}
	return err
}

func (a *Admission) checkPassword(ctx context.Context, user, password string, from Visitor) (*accountRow, error) {
	db, address := a.directory.catalog.DB, Subscriber(from.Address)
	account, err := findAccount(ctx, db, user)
	if err != nil {
		return nil, err
	}
	if account == nil {
		account = &accountRow{}
	}
	familiar, err := db.NewSelect().Model((*sessionRow)(nil)).Where("account = ? AND address = ?", account.Key, address.String()).Exists(ctx)
	if err != nil {
		return nil, err
	}
	// The log gets only an account's name: any other may be a mistyped password.
	refused := audit.Event{Kind: audit.KindRefusal, User: account.Name, Client: from.Client, Address: from.Address, Action: actionSignIn}
	counted := guess(user, address, familiar)
	if wait, err := a.directory.throttles.take(ctx, counted, a.directory.now()); err != nil {
		return nil, err
	} else if wait > 0 {
		refused.Detail = "wrong_passwords_throttled"
		a.log.Note(refused)
		return nil, &Refusal{Reason: ReasonThrottle, Cause: errGuessing, Wait: wait}
	}
	right, err := matches(ctx, account.PasswordHash, password)
	if err == nil && !right {
		refused.Detail = "wrong_password"
		a.log.Note(refused)
		return nil, ErrWrongPassword
	}
	return account, cmp.Or(err, a.directory.throttles.refund(ctx, counted))
}
