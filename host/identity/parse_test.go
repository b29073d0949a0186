package identity

import (
	"net/netip"
	"testing"

	"pgregory.net/rapid"
)

// A principal that is a valid name must include that user and nobody else.
func TestNoTwoAccountsAnswerToOneName(t *testing.T) {
	name := rapid.StringOfN(rapid.RuneFrom([]rune("kKKsSſσςΣiIİıßẞ")), 1, 2, -1)
	rapid.Check(t, func(t *rapid.T) {
		a, b := name.Draw(t, "a"), name.Draw(t, "b")
		if (&Caller{User: a}).Is(b) && accountKey(a) != accountKey(b) {
			t.Fatalf("%q passes for %q", a, b)
		}
	})
}

func TestAnonymousCallerIsOnlyPublic(t *testing.T) {
	for principal, want := range map[string]bool{Public: true, SignedIn: false, "": false, "group:": false, "group:admins": false} {
		if got := new(Caller).Is(principal); got != want {
			t.Errorf("%q: %t", principal, got)
		}
	}
}

func FuzzParseScopes(f *testing.F) {
	f.Add("api, READ,,write")
	f.Add("")
	f.Fuzz(func(t *testing.T, list string) {
		if scopes, err := ParseScopes(list); err == nil {
			if again, err := ParseScopes(scopes.String()); err != nil || again != scopes {
				t.Errorf("%q became %q", list, scopes)
			}
		}
	})
}

func FuzzParseNetworks(f *testing.F) {
	for _, seed := range []string{"10.1.2.3/8", "::ffff:10.0.0.0/104", "fe80::1%eth0", "::/0"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if networks, err := ParseNetworks([]string{text}); err == nil && (!networks.Contains(networks[0].Addr()) || networks.Contains(netip.Addr{})) {
			t.Errorf("%q became %v", text, networks)
		}
	})
}
