package oauth_test

import (
	"testing"

	"cellarer/host/hosttest"
	"cellarer/host/identity"
)

func BenchmarkAdmit(b *testing.B) {
	h := hosttest.New(b)
	h.Create("shop")
	code, err := h.Identity.Connect(b.Context(), identity.Connection{Database: "shop", User: identity.Administrator, Scopes: identity.ScopeRead}, identity.Visitor{})
	h.Check(err)
	issued, err := h.Identity.Redeem(b.Context(), code, func(c identity.Connection) (identity.Scopes, error) { return c.Scopes, nil })
	h.Check(err)
	admission := identity.NewAdmission(h.Identity, h.Audit, identity.Limits{})
	for kind, token := range map[string]string{"personal": h.Token("shop", identity.Administrator, identity.ScopeRead), "access": issued.Access} {
		b.Run(kind, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, err := admission.Admit(b.Context(), identity.Request{Database: "shop", Credential: identity.Bearer(token)}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
