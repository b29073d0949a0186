package oauth_test

import (
	"testing"

	"cellarer/host/identity"
)

func TestACatalogFromBeforeSignInKeepsItsTokensAndPasswords(t *testing.T) {
	t.Parallel()
	eachCatalog(t, func(t *testing.T, w *world) {
		w.setPassword(password)
		token := w.Token("shop", "jane", identity.ScopeRead)
		for _, statement := range []string{
			"DROP TABLE connection_tokens", "DROP TABLE connections", "DROP TABLE subjects", "DROP TABLE subject_ties", "DROP TABLE links", "DROP TABLE sessions",
			"DROP TABLE oauth_clients", "DELETE FROM _cellarer_formats WHERE part = 'oauth'", "DROP TABLE server_address", "DROP TABLE throttles",
			"UPDATE _cellarer_formats SET version = 1 WHERE part = 'identity'", "UPDATE _cellarer_formats SET version = 2 WHERE part = 'server'",
		} {
			_, err := w.Catalog.DB.ExecContext(t.Context(), statement)
			w.Check(err)
		}
		upgraded := w.node()
		upgraded.wantIn(token)
		_, err := upgraded.Admission.SignIn(t.Context(), "jane", password, identity.Visitor{})
		w.Check(err)
		upgraded.wantIn(upgraded.app().connect().Access)
	})
}
