package identity

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/uptrace/bun"

	"cellarer/host/audit"
	"cellarer/sdk/abi"
)

// ProviderSessionLifetime is shorter than a password's session, because only a
// new sign-in tells of changed groups or a closed account at the provider.
const ProviderSessionLifetime = 12 * time.Hour

// ErrUnknownSubject refuses one whom the provider knows, and this server does not.
var ErrUnknownSubject = abi.Errorf(abi.CodeForbidden, "you have no account on this server").WithHint("ask an admin to add you")

// Claims are what a trusted issuer says of a person.
type Claims struct {
	Issuer, Subject string
	// Pairwise says of a bearer token that its issuer gives a person another subject for each audience.
	Pairwise bool
	// User is an account's name. No issuer can vouch for Administrator.
	User string
	// Groups is nil if the issuer says nothing of them.
	Groups []string
}

var notInName = regexp.MustCompile(`[^\pL\pM\pN_.@+-]+`)

// groups spells the claimed groups as Cellarer does: "/Sales/EU team" is
// Sales-EU-team. No claim makes an admin.
func (c *Claims) groups() []string {
	byKey := map[string]string{}
	for _, claimed := range c.Groups {
		if group := strings.Trim(notInName.ReplaceAllString(claimed, "-"), "-"); CheckGroupName(group) == nil {
			byKey[accountKey(group)] = group
		}
	}
	return append([]string{}, slices.Sorted(maps.Values(byKey))...)
}

// SignInByClaims starts a session for someone whom the OpenID Connect provider
// has signed in, after making them a member of the databases in join. The
// claimed groups replace those that the provider gave before.
func (a *Admission) SignInByClaims(ctx context.Context, claims Claims, join []string, from Visitor) (Session, error) {
	session, err := a.directory.signInByClaims(ctx, claims, join, from)
	if errors.Is(err, ErrUnknownSubject) {
		a.log.Note(audit.Event{Kind: audit.KindRefusal, Client: from.Client, Address: from.Address, Action: actionSignIn, Detail: "unknown_subject"})
	}
	return session, err
}

func (d *Directory) signInByClaims(ctx context.Context, claims Claims, join []string, from Visitor) (session Session, _ error) {
	if checkUserName(claims.User) != nil {
		return Session{}, ErrUnknownSubject
	}
	db, by := d.catalog.DB, audit.Actor{User: claims.User, Client: "OpenID Connect"}
	said := &subjectRow{Account: accountKey(claims.User), Issuer: claims.Issuer, Subject: claims.Subject, Groups: claims.groups()}
	known, err := findOne[subjectRow](ctx, db.NewSelect().Model((*subjectRow)(nil)).
		Where("account = ?0 AND EXISTS (SELECT 1 FROM members WHERE account = ?0)", said.Account))
	if err != nil {
		return Session{}, err
	}
	if tied, err := tiedSubject(ctx, db, claims.tie()); err != nil || tied != "" && tied != claims.Subject {
		return Session{}, cmp.Or[error](err, ErrUnknownSubject)
	}
	if err := d.join(ctx, by, join); err != nil {
		return Session{}, err
	}
	account, err := findAccount(ctx, db, claims.User)
	if account == nil {
		return Session{}, cmp.Or[error](err, ErrUnknownSubject)
	}
	if tied, err := tieSubject(ctx, db, &claims); err != nil || tied != claims.Subject {
		return Session{}, cmp.Or[error](err, ErrUnknownSubject)
	}
	if !reflect.DeepEqual(known, said) {
		if err := d.keepSubject(ctx, by, said); err != nil {
			return Session{}, err
		}
	}
	err = db.RunInTx(ctx, nil, func(ctx context.Context, tx bun.Tx) error {
		session, err = d.startSession(ctx, tx, account, from, "provider", ProviderSessionLifetime)
		return err
	})
	return session, err
}

// join passes over the databases that do not exist, or have the member already.
// It removes the account's password: the admin of another database may have
// made the account before its owner came, so as to follow them in.
func (d *Directory) join(ctx context.Context, by audit.Actor, databases []string) error {
	for _, database := range databases {
		r, _, err := d.roster(ctx, database)
		if err != nil {
			return err
		}
		if r == nil || r.find(by.User) != nil {
			continue
		}
		err = d.catalog.Change(ctx, func(ctx context.Context, tx bun.Tx) error { return setPassword(ctx, tx, accountKey(by.User), "") })
		if err != nil {
			return err
		}
		if err := d.AddMember(ctx, by, Member{Database: r.database.Name, Name: by.User}, nil); err != nil {
			return err
		}
	}
	return nil
}

func (d *Directory) keepSubject(ctx context.Context, by audit.Actor, row *subjectRow) error {
	return d.catalog.Change(ctx, func(ctx context.Context, tx bun.Tx) error {
		if _, err := tx.NewInsert().Model(row).On("CONFLICT (account) DO UPDATE").Exec(ctx); err != nil {
			return err
		}
		return audit.Write(ctx, tx, audit.Change(d.now(), by, "", "user set", by.User+" provider_groups="+strings.Join(row.Groups, ",")))
	})
}

// vouchedCaller returns nil if the claims are not a member's.
func (r *roster) vouchedCaller(claims *Claims, scopes Scopes, version int64) *Caller {
	found := r.find(claims.User)
	if found == nil || found.Name == Administrator {
		return nil
	}
	member := *found
	if claims.Groups != nil {
		member.ProviderGroups = claims.groups()
	}
	return member.caller(scopes, version)
}

// loadProviderGroups returns those of a database's members, by account.
func loadProviderGroups(ctx context.Context, db bun.IDB, database string) (map[string][]string, error) {
	var rows []subjectRow
	err := db.NewSelect().Model(&rows).Where(`account IN (SELECT account FROM members WHERE "database" = ?)`, database).Scan(ctx)
	groups := make(map[string][]string, len(rows))
	for _, row := range rows {
		groups[row.Account] = row.Groups
	}
	return groups, err
}
