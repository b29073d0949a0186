package identity

import (
	"cmp"
	"context"
	"time"

	"github.com/uptrace/bun"

	"cellarer/host/audit"
	"cellarer/host/store"
	"cellarer/sdk/abi"
)

// LinkLifetime is how long a one-time link works.
const LinkLifetime = 3 * 24 * time.Hour

// LinkPath is the path of a one-time link, up to its secret.
const LinkPath = "/signin/link/"

// ErrLinkGone is the answer to every link that does not work.
var ErrLinkGone = abi.Errorf(abi.CodeNotFound, "the link has been used, replaced or has expired").WithHint("ask an admin for a new one")

// Link lets its holder into an account, once. An account has one at most.
type Link struct {
	Secret    string
	ExpiresAt time.Time
}

// URL returns the link on the server at base.
func (l Link) URL(base string) string { return base + LinkPath + l.Secret }

// NewLink makes a link by which a member chooses a password. Until it is used,
// any password that they have goes on working. Administrator's needs no database.
func (d *Directory) NewLink(ctx context.Context, by audit.Actor, database, user string) (Link, error) {
	return d.newLink(ctx, by, database, user, true)
}

// NewEntryLink makes a link that signs a member in as soon as it is opened.
func (d *Directory) NewEntryLink(ctx context.Context, by audit.Actor, database, user string) (Link, error) {
	return d.newLink(ctx, by, database, user, false)
}

func (d *Directory) newLink(ctx context.Context, by audit.Actor, database, user string, setsPassword bool) (Link, error) {
	now := d.now().Truncate(time.Second)
	link := Link{Secret: newSecret(""), ExpiresAt: now.Add(LinkLifetime)}
	err := d.catalog.DB.RunInTx(ctx, nil, func(ctx context.Context, tx bun.Tx) error {
		if database != "" {
			if _, err := store.FindDatabase(ctx, tx, database); err != nil {
				return err
			}
		}
		member, err := findMember(ctx, tx, database, user)
		if err != nil {
			return err
		}
		if err := guardAccount(ctx, tx, by, database, member.Name); err != nil {
			return err
		}
		row := &linkRow{Account: member.Account, Hash: hashToken(link.Secret), SetsPassword: setsPassword, ExpiresAt: link.ExpiresAt.Unix()}
		if by.User != Administrator && by.User != member.Name {
			row.OnlyIn = database
		}
		if _, err := tx.NewInsert().Model(row).On("CONFLICT (account) DO UPDATE").Exec(ctx); err != nil {
			return err
		}
		return audit.Write(ctx, tx, audit.Change(now, by, database, "user link", member.Name))
	})
	if err != nil {
		return Link{}, err
	}
	return link, nil
}

// LookAtLink says whose a link is, and whether it asks for a password. It does not use the link up.
func (d *Directory) LookAtLink(ctx context.Context, secret string) (_ *Account, setsPassword bool, _ error) {
	link, account, err := d.findLink(ctx, secret)
	if err != nil {
		return nil, false, err
	}
	return account.account(), link.SetsPassword, nil
}

// UseLink signs the link's holder in. A link of [Directory.NewLink] first sets
// the password, and is kept if that is refused; an entry link ignores it.
func (d *Directory) UseLink(ctx context.Context, secret, password string, from Visitor) (session Session, _ error) {
	link, account, err := d.findLink(ctx, secret)
	if err != nil {
		return Session{}, err
	}
	var hash string
	if link.SetsPassword {
		if hash, err = hashPassword(ctx, &password); err != nil {
			return Session{}, err
		}
	}
	err = d.catalog.Change(ctx, func(ctx context.Context, tx bun.Tx) error {
		switch first, err := touches(tx.NewDelete().Model(link).Where("hash = ?", link.Hash).Exec(ctx)); {
		case err != nil:
			return err
		case !first:
			return ErrLinkGone
		case link.SetsPassword:
			session, err = d.choosePassword(ctx, tx, account, hash, from, "link")
			return err
		default:
			session, err = d.startSession(ctx, tx, account, from, "link", SessionLifetime)
			return err
		}
	})
	return session, err
}

func (d *Directory) findLink(ctx context.Context, secret string) (*linkRow, *accountRow, error) {
	db := d.catalog.DB
	link, err := findOne[linkRow](ctx, db.NewSelect().Model((*linkRow)(nil)).Where("hash = ? AND expires_at > ?", hashToken(secret), d.now().Unix()))
	if link == nil {
		return nil, nil, cmp.Or[error](err, ErrLinkGone)
	}
	if link.OnlyIn != "" {
		if shared, err := belongsElsewhere(ctx, db, link.OnlyIn, link.Account); shared || err != nil {
			return nil, nil, cmp.Or[error](err, ErrLinkGone)
		}
	}
	account, err := findAccount(ctx, db, link.Account)
	if account == nil {
		return nil, nil, cmp.Or[error](err, ErrLinkGone)
	}
	return link, account, nil
}
