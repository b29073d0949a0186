package identity_test

import (
	"errors"
	"fmt"
	"net/netip"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"cellarer/host/audit"
	"cellarer/host/identity"
	"cellarer/host/store/storetest"
	"cellarer/sdk/abi"
)

const janesPassword = "correct horse battery"

var atOffice = identity.Visitor{Address: office}

func (w *world) add(database, name string) {
	w.t.Helper()
	w.check(w.AddMember(w.t.Context(), identity.Operator, identity.Member{Database: database, Name: name}, nil))
}

func (w *world) addJane() {
	w.t.Helper()
	w.check(w.AddMember(w.t.Context(), identity.Operator, identity.Member{Database: "shop", Name: "jane"}, new(janesPassword)))
}

func (w *world) signIn() identity.Session {
	w.t.Helper()
	session, err := w.admission.SignIn(w.t.Context(), "JANE", janesPassword, atOffice)
	w.check(err)
	return session
}

func (w *world) wantSignedIn(session identity.Session, want bool) {
	w.t.Helper()
	account, err := w.SignedIn(w.t.Context(), session.Secret)
	if w.check(err); (account != nil) != want || want && account.Name != session.Account.Name {
		w.t.Errorf("signed in as %v, want %t", account, want)
	}
}

func (w *world) guess(user, password string, address netip.Addr) string {
	_, err := w.admission.SignIn(w.t.Context(), user, password, identity.Visitor{Address: address})
	switch {
	case err == nil:
		return "right"
	case errors.Is(err, identity.ErrWrongPassword):
		return "wrong"
	case errors.As(err, new(*identity.Refusal)):
		return "throttled"
	}
	return err.Error()
}

func TestASessionEndsWithWhatItStandsOn(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		w, ctx := newWorld(t, engine), t.Context()
		w.addJane()
		for _, c := range []struct {
			name string
			end  func(identity.Session)
		}{
			{"signing out", func(s identity.Session) { w.check(w.EndSession(ctx, s.Secret)) }},
			{"time", func(identity.Session) { w.wait(identity.SessionLifetime) }},
			{"a password set by the operator", func(identity.Session) {
				for _, password := range []string{"another password", janesPassword} {
					w.check(w.ChangeMember(ctx, identity.Operator, "shop", "jane", identity.MemberChange{Password: &password}))
				}
			}},
			{"a password changed in another browser", func(identity.Session) {
				other, err := w.admission.ChangePassword(ctx, "jane", janesPassword, janesPassword, atOffice)
				w.check(err)
				w.wantSignedIn(other, true)
			}},
			{"fifty newer ones", func(identity.Session) {
				for range 50 {
					_, err := w.StartSession(ctx, "jane", atOffice)
					w.check(err)
				}
			}},
			{"removal, even if one of that name is added", func(identity.Session) {
				w.check(w.RemoveMember(ctx, identity.Operator, "shop", "jane"))
				w.addJane()
			}},
			{"the end of its last database", func(identity.Session) {
				_, err := w.catalog.DB.ExecContext(ctx, "DELETE FROM databases WHERE name = 'shop'")
				w.check(err)
			}},
		} {
			t.Log(c.name)
			session := w.signIn()
			w.wantSignedIn(session, true)
			if kept, err := w.catalog.DB.NewSelect().Table("sessions").Where("hash = ?", session.Secret).Exists(ctx); kept || err != nil {
				t.Errorf("the secret is stored as it is: %v", err)
			}
			c.end(session)
			w.wantSignedIn(session, false)
		}
		if got := w.guess("jane", janesPassword, office); got != "wrong" {
			t.Errorf("an account that belongs nowhere: %s", got)
		}
	})
}

func TestABrowserIsBoundByAllButTheAllowList(t *testing.T) {
	w := newWorld(t, storetest.SQLite)
	w.addJane()
	bob := w.join("bob")
	session := w.signIn()
	jane := identity.Request{Database: "shop", Credential: identity.Browser(session.Account), Address: office}
	nobody := identity.Request{Database: "shop", Credential: identity.Browser(nil), Address: office}
	w.configure("mcp_allow=bob", "allowed_ips=192.0.2.0/24")
	w.want(jane, admitted)
	w.want(from(jane, cafe.String()), identity.ReasonAddress)
	w.want(nobody, identity.ReasonNoToken)
	w.want(identity.Request{Database: "shop", Credential: identity.Bearer(session.Secret), Address: office}, identity.ReasonBadToken)
	w.configure("seats=1", "anonymous=true")
	w.want(bob, admitted)
	w.want(jane, identity.ReasonSeats)
	w.want(nobody, admitted)
	for _, jane.Database = range []string{"crm", "absent"} {
		w.want(jane, identity.ReasonNotMember)
	}
}

func TestGuessingIsSlowedAlikeForEveryName(t *testing.T) {
	t.Parallel()
	w := newWorld(t, storetest.SQLite)
	w.addJane()
	w.add("shop", "passwordless")
	for _, name := range []string{"jane", "passwordless", "no\x00body"} {
		var answers []string
		for _, password := range []string{"", "1", "2", "3", "4", janesPassword} {
			answers = append(answers, w.guess(name, password, cafe))
		}
		if got := strings.Join(answers, " "); got != "wrong wrong wrong wrong wrong throttled" {
			t.Errorf("%s: %s", name, got)
		}
	}
	for range 6 { // right passwords are not counted, and one guesser locks nobody else out
		w.signIn()
	}
	if w.wait(time.Minute); w.guess("jane", janesPassword, cafe) != "right" {
		t.Error("still throttled a minute later")
	}
}

func TestGuessesAtOnceFromManyPlacesOrAtManyNamesAreBounded(t *testing.T) {
	t.Parallel()
	w := newWorld(t, storetest.SQLite)
	w.addJane()
	w.signIn()
	checked := func(guess func(i int) string) int32 {
		var n atomic.Int32
		var all sync.WaitGroup
		for i := range 40 {
			all.Go(func() {
				if guess(i) == "wrong" {
					n.Add(1)
				}
			})
		}
		all.Wait()
		return n.Load()
	}
	botnet := checked(func(i int) string { return w.guess("jane", "guess", netip.AddrFrom4([4]byte{203, 0, 113, byte(i)})) })
	spray := checked(func(i int) string { return w.guess(fmt.Sprint("user", i), "guess", cafe) })
	if botnet == 0 || botnet > 20 || spray == 0 || spray > 30 {
		t.Errorf("%d guesses at one name and %d from one address were checked", botnet, spray)
	}
	w.signIn() // from where she has signed in before
}

func TestALinkWorksOnce(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		w, ctx := newWorld(t, engine), t.Context()
		token := w.join("jane")
		newLink := func() string {
			link, err := w.NewLink(ctx, identity.Operator, "shop", "jane")
			w.check(err)
			return link.Secret
		}
		use := func(secret, password string, want error) {
			t.Helper()
			if _, err := w.UseLink(ctx, secret, password, atOffice); !errors.Is(err, want) {
				t.Errorf("got %v, want %v", err, want)
			}
		}
		replaced, link := newLink(), newLink()
		use(replaced, janesPassword, identity.ErrLinkGone)
		use(link, "short", identity.ErrPasswordLength)
		use(link, janesPassword, nil)
		use(link, "another password", identity.ErrLinkGone)
		w.want(token, admitted)

		link = newLink()
		w.signIn() // the password holds until the link is used
		w.wait(identity.LinkLifetime)
		use(link, janesPassword, identity.ErrLinkGone)

		link = newLink()
		_, err := w.admission.ChangePassword(ctx, "jane", janesPassword, janesPassword, atOffice)
		w.check(err)
		use(link, janesPassword, identity.ErrLinkGone)
	})
}

func TestAnAdminCannotTouchAnAccountThatBelongsElsewhere(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		w, ctx, admin := newWorld(t, engine), t.Context(), audit.Actor{User: "andrew"}
		w.join("jane")
		early, err := w.NewLink(ctx, admin, "shop", "jane")
		w.check(err)
		code, err := w.Connect(ctx, identity.Connection{Database: "shop", User: "jane", Scopes: identity.ScopeRead}, atOffice)
		w.check(err)
		_, err = w.Redeem(ctx, code, func(c identity.Connection) (identity.Scopes, error) { return c.Scopes, nil })
		w.check(err)
		apps, err := w.Connections(ctx, "jane")
		w.check(err)
		w.add("crm", "jane")
		w.add("crm", "carl")

		refused := func(err error) { t.Helper(); w.wantError(err, abi.CodeForbidden, "also belongs") }
		for _, user := range []string{"jane", identity.Administrator} {
			_, err = w.NewLink(ctx, admin, "shop", user)
			refused(err)
			_, err = w.CreateToken(ctx, admin, "shop", user, identity.ScopeRead)
			refused(err)
			refused(w.DeleteToken(ctx, admin, "shop", user))
			refused(w.ChangeMember(ctx, admin, "shop", user, identity.MemberChange{Password: new(janesPassword)}))
		}
		refused(w.Disconnect(ctx, admin, "jane", apps[0].ID))
		refused(w.AddMember(ctx, admin, identity.Member{Database: "shop", Name: "carl"}, new(janesPassword)))
		if _, err := w.UseLink(ctx, early.Secret, janesPassword, atOffice); !errors.Is(err, identity.ErrLinkGone) {
			t.Errorf("a link from before she joined another database: %v", err)
		}

		w.wantError(w.Disconnect(ctx, audit.Actor{User: "carl"}, "carl", apps[0].ID), abi.CodeNotFound, "no connected app")
		w.check(w.Disconnect(ctx, audit.Actor{User: "jane"}, "jane", apps[0].ID))
		w.check(w.ChangeMember(ctx, admin, "shop", "jane", identity.MemberChange{Groups: &[]string{"sales"}}))
	})
}
